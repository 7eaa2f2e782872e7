// Gardener's component against clusters that are held in memory: stand-ins that can only be read.
import { X509Certificate } from "node:crypto";
import { gardener } from "../../../../src/components/gardener/index.ts";
import { Findings } from "../../../../src/imports/findings.ts";
import { refKey, refOf } from "../../../../src/kube/objects.ts";
import { algorithmOf } from "../../../../src/pki/index.ts";

const nothingLive = { get: () => undefined, changes: [], preview: true };

function reader(label, objects) {
  const live = objects.map((object) => ({
    ...object,
    metadata: { uid: "uid", resourceVersion: "1", ...object.metadata },
  }));
  const selected = ({ labels = {} }, selector) =>
    !selector || selector.split(",").every((term) => labels[term.split("=")[0]] === term.split("=")[1]);
  return {
    label,
    server: "https://api.cluster.invalid",
    version: async () => ({ major: 1, minor: 34, gitVersion: "v1.34.0" }),
    get: async (ref) => live.findLast((object) => refKey(refOf(object)) === refKey(ref)),
    list: async ({ kind, labelSelector }) =>
      live.filter((one) => one.kind === kind && selected(one.metadata, labelSelector)),
    serves: async () => true,
    acceptsToken: async () => true,
  };
}

async function desiredIn({ waves }) {
  const lists = waves.map(({ objects = [] }) => (typeof objects === "function" ? objects(nothingLive) : objects));
  return (await Promise.all(lists)).flat();
}

/** The plan for a landscape of `{ secrets, state, desired }`, and that landscape after the plan's last stage. */
export async function run(settings, { secrets, state, desired = [] }, now = new Date()) {
  const held = (id) =>
    desired.filter(({ cluster, ownership }) => cluster === id && ownership !== "borrowed").map(({ object }) => object);
  const at = { findings: new Findings(), now };
  const runtime = reader("runtime cluster", [...secrets, ...held("runtime")]);
  const observed = await gardener.observe(settings, {
    runtime,
    clusters: { runtime, second: settings.garden === "second" ? reader("virtual garden", held("second")) : undefined },
    down: new Map(),
    state,
    inventory: desired.map(({ cluster, object }) => ({ cluster, ref: refOf(object) })),
    ...at,
  });
  at.findings.throwIfErrors();
  const plan = await gardener.decide(settings, observed, at);
  at.findings.throwIfErrors();
  const last = plan.stages.at(-1);
  return {
    plan,
    warnings: at.findings.warnings,
    after: { secrets, state: last.finalState?.(true, last.state) ?? last.state, desired: await desiredIn(last) },
  };
}

/** All that the run would do but warn, as text. What it makes at random is reduced to its kind. */
export async function outcomeOf(settings, landscape) {
  const { plan } = await run(settings, landscape);
  const stages = await Promise.all(
    plan.stages.map(async (stage) => [
      stage.title,
      stage.pending,
      stage.exports(nothingLive),
      (await desiredIn(stage)).map(readable),
    ]),
  );
  const given = JSON.stringify([settings, landscape.secrets.map((object) => readable({ object }))]);
  const unlessGiven = (describe) => (text) => (given.includes(text) ? text : describe(text));
  return JSON.stringify([plan.keyChanges, stages])
    .replace(/-----BEGIN CERTIFICATE.+?END CERTIFICATE-----/g, unlessGiven(describeCertificate))
    .replace(
      /-----BEGIN [A-Z ]+KEY.+?END [A-Z ]+KEY-----/g,
      unlessGiven(() => "a key"),
    )
    .replace(
      /(?<=secret: )[\w+/]{43}=|(?<="secret":")[\w+/]{43}=|\bkey\d{10}\b|\b[0-9a-f]{12,}\b/g,
      unlessGiven(() => "a value"),
    );
}

function readable({ object }) {
  const decode = (text) => Buffer.from(text, "base64").toString();
  const data =
    object.kind === "Secret"
      ? Object.entries(object.data ?? {}).map(([key, text]) => [key, decode(text)])
      : object.data;
  return JSON.parse(JSON.stringify({ ...object, data }), (key, value) => (key === "caBundle" ? decode(value) : value));
}

function describeCertificate(escaped) {
  const { subject, publicKey, validFrom, validTo } = new X509Certificate(escaped.replace(/\\+n/g, "\n"));
  return `${subject} ${algorithmOf(publicKey)} ${Math.round((new Date(validTo) - new Date(validFrom)) / 3.6e6)}h`;
}
