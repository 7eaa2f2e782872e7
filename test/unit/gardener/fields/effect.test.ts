import { expect } from "chai";
import { inlinedSchema, schemaFile } from "../../../../schemas/source.js";
import { gardener } from "../../../../src/components/gardener/index.ts";
import { formatPath } from "../../../../src/imports/findings.ts";
import { loadInput } from "../../../../src/imports/load.ts";
import { merged } from "../../../bed/merged.ts";
import { inlineTarget, kubeconfig } from "../../imports/sample.ts";
import { allDesired, descriptorFile, materialFor, minimal, read, virtual } from "../inputs.ts";
import { outcomeOf, run } from "./landscape.ts";
import { liveTrials } from "./live-trials.ts";
import { pureTrials } from "./trials.ts";
import { fieldsOf, samplesOf, withField, withoutRepeats } from "./walk.ts";

/** Those of a garden that Groundwork deploys, of a landscape's further parts and of the engine have tests of their own. */
const ELSEWHERE =
  /^(confirm|gardenContents|seeds|sealing|images\.(etcd|kube-|rclone|node|gardenlet)|runtimeClusterSettings\.infra|virtualGarden\.(?!enabled|kubeconfig|clusterIP|internalServer|credentials))/;

const fields = withoutRepeats(fieldsOf(inlinedSchema(schemaFile("gardener", "imports"))))
  .map((field) => ({ ...field, name: formatPath(field.path) }))
  .filter(({ name }) => !ELSEWHERE.test(name));
const short = ({ name }) => name.replace(/^gardener(\w+)\.(deployment|component)Configuration(\.config)?/, "$1");

/** The only fields whose effect is a warning. */
const DROPPED = [
  ...["liveness", "readiness"].flatMap((probe) =>
    ["httpGet", "tcpSocket", "exec", "grpc"].map((handler) => `APIServer.${probe}Probe.${handler}`),
  ),
  ...[
    "hvpa.maintenanceTimeWindow",
    "hvpa.hvpaConfigurationVPA",
    "audit.dynamicConfiguration",
    "watchCacheSize.defaultSize",
  ].map((name) => `APIServer.${name}`),
  ...[
    "kubernetesLogLevel",
    "server.http",
    "server.https",
    "controllers.plant",
    "controllers.project.quotas[0].config.status",
    "controllers.secretBindingProvider",
    "controllers.shootReference.protectAuditPolicyConfigMaps",
  ].map((name) => `ControllerManager.${name}`),
];

/** These take one value at most, so their effect is that any other ends the run. */
const GUARDS =
  /(^|\.)(apiVersion|kind)$(?<!Subjects\[0\]\.kind)(?<!fieldRef\.apiVersion)|^runtimeClusterSettings\.namespace|audit\.\w+\.version$|livenessProbe\.successThreshold|resourceLock$|Subjects\[0\]\.apiGroup|Connection\.kubeconfig|serverCertDir|plugins\[0\]\.path|providers\[0\]\.(kms|identity)/;

/** Part of every exported pair. They are in the schema so that such a pair can be pasted back, and mean nothing. */
const PASTED = /\.(ca|tls)\.rotated$/;

const TARGETS = /^(runtimeCluster|virtualGarden\.kubeconfig)$/;

describe("every field of Gardener's imports", () => {
  let pure, live;
  before(async () => ([pure, live] = [await pureTrials(), await liveTrials()]));

  const matching = (trials, { name }) => trials.filter(([pattern]) => pattern.test(name)).map(([, trial]) => trial);
  const isPlain = (field) =>
    !field.schema.deprecated && ![GUARDS, PASTED, TARGETS].some((kind) => kind.test(field.name));
  const isLive = (field) => matching(live.trials, field).length > 0;

  function trialOf(field) {
    const entries = matching(isLive(field) ? live.trials : pure, field);
    const contexts = entries.map(({ context = {} }) => (typeof context === "function" ? context(field.path) : context));
    const last = (key) => entries.findLast((entry) => key in entry)?.[key];
    const base = merged(minimal, isLive(field) ? live.base : {}, ...contexts);
    return { base, values: last("values") ?? samplesOf(field.schema), prepare: last("prepare") ?? [] };
  }

  async function settingsOf(base, { name }) {
    const { settings, errors } = await read({}, { base });
    expect(errors, name).to.deep.equal([]);
    return settings;
  }

  const objectsOf = (settings) => JSON.stringify(allDesired(settings, materialFor(settings)));

  for (const block of new Set(fields.filter(isPlain).map(({ path }) => path[0]))) {
    it(`under ${block} changes an object, an export or the run`, async function () {
      this.timeout(300_000);
      const idle = [];
      for (const field of fields.filter((one) => one.path[0] === block && isPlain(one))) {
        const { base, values, prepare } = trialOf(field);
        let earlier = { after: { secrets: live.secrets } };
        for (const more of prepare) earlier = await run(await settingsOf(merged(base, more), field), earlier.after);

        const outcome = async (value) => {
          const settings = await settingsOf(withField(base, field, value), field);
          return isLive(field) ? outcomeOf(settings, earlier.after) : objectsOf(settings);
        };
        const [one, two] = typeof values === "function" ? values(earlier) : values;
        const first = await outcome(one);
        if (isLive(field)) expect(await outcome(one), `a repeat with ${field.name}`).to.equal(first);
        if ((await outcome(two)) === first) idle.push(field.name);
      }
      expect(idle).to.deep.equal([]);
    });
  }

  it("that is a Target chooses the cluster", async () => {
    for (const field of fields.filter(({ name }) => TARGETS.test(name))) {
      const server = "https://chosen.invalid";
      const value = withField(merged(minimal, virtual), field, inlineTarget(kubeconfig(undefined, { server })));
      const source = { imports: { value }, descriptorPath: descriptorFile("v1.149.3"), allow: {}, now: new Date() };
      const { runtime, second: garden } = (await loadInput([gardener], source)).clusters;
      expect((field.name === "runtimeCluster" ? runtime : garden).cluster.server).to.equal(server);
    }
  });

  it("that takes one value at most refuses another", async () => {
    for (const field of fields.filter(({ name }) => GUARDS.test(name))) {
      const wrong = { integer: 2, object: { other: 1 } }[field.schema.type] ?? "other";
      const { errors } = await read({}, { base: withField(trialOf(field).base, field, wrong) });
      const owner = formatPath(field.path.slice(0, field.schema.type === "object" ? -1 : undefined));
      expect(errors.join("\n"), field.name).to.include(owner);
    }
  });

  it("that Gardener has dropped is listed, warns, and reaches no object", async () => {
    const dropped = fields.filter(({ schema }) => schema.deprecated);
    expect(dropped.map(short)).to.have.members(DROPPED);
    for (const field of dropped) {
      const [absent, present] = [null, samplesOf(field.schema)[0]].map((value) => withField(minimal, field, value));
      const { settings, warnings } = await read({}, { base: present });
      expect(warnings.join()).to.include(`${field.name}: is ignored`);
      expect(objectsOf(settings)).to.equal(objectsOf(await settingsOf(absent, field)));
    }
  });
});
