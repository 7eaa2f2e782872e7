import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { expect } from "chai";
import { contents, controlPlane, parts, resetLandscape } from "../../bed/gardenlet/index.ts";
import { unpack } from "../../bed/incident.ts";
import { garden, runtime } from "../../bed/index.ts";

const PLANTED = /planted[0-9a-f]{12}/;
const planted = (): string => `planted${randomBytes(6).toString("hex")}`;
const metadata = (name: string, more: object = {}) => ({ namespace: "garden-dev", name, ...more });

/** Has a variable in fields that no schema calls secret, and new values each time. */
function input(free: boolean) {
  const note = {
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: metadata("note", {
      labels: { note: { fromEnv: "LABEL" } },
      annotations: free ? { note: { fromEnv: "ANNOTATION" }, short: { fromEnv: "SHORT" } } : {},
    }),
    data: { kept: "plain", ...(free && { note: { fromEnv: "DATA" } }) },
  };
  const internal = {
    apiVersion: "core.gardener.cloud/v1beta1",
    kind: "InternalSecret",
    metadata: metadata("internal"),
    data: { encoded: btoa(planted()) },
    stringData: { open: planted() },
  };
  const more = {
    seeds: [],
    gardenContents: { objects: [...contents, { apiVersion: "v1", kind: "List", items: [note, internal] }] },
    gardenerScheduler: { deploymentConfiguration: { podAnnotations: free ? { note: { fromEnv: "POD" } } : {} } },
  };
  const env = { LABEL: planted(), ANNOTATION: planted(), DATA: planted(), POD: planted(), SHORT: "q#z" };
  return { more, env };
}

/** Runs each command that reports, around a `reconcile`. */
async function expectHidden({ more, env }: ReturnType<typeof input>): Promise<string> {
  const seen: string[] = [];
  for (const command of [
    "plan",
    "plan --output=json",
    "status --output=json",
    "reconcile --output=json",
    "render",
    "history --all",
    "diagnose --bundle=bundle.tar.gz",
  ]) {
    const run = await parts.landscape.attempt([...command.split(" "), "--log-level=debug"], more, { env });
    expect(run.code, run.stderr.replace(/.* debug .*\n/g, "")).to.be.oneOf([0, 3]);
    seen.push(run.stdout, run.stderr);
    if (command.includes("bundle")) seen.push(...Object.values(unpack(join(run.folder, "bundle.tar.gz"))));
  }
  seen.push(JSON.stringify([await runtime.list("Lease"), await garden.list("Lease"), await garden.list("Event")]));
  const leaks = seen
    .flatMap((text) => text.split("\n"))
    .filter((line) => PLANTED.test(line) || line.includes(btoa("planted").slice(0, 8)) || line.includes(env.SHORT));
  expect(leaks).to.deep.equal([]);
  return seen.join("\n");
}

describe(`variables and an InternalSecret show in no output, with ${controlPlane}`, function () {
  this.bail(true);
  before(resetLandscape);

  it("when they change", async () => {
    const first = input(true);
    await parts.landscape.succeed("reconcile", first.more, { env: first.env });
    const second = input(true);
    expect(await expectHidden(second)).to.include("metadata.annotations.note");
    const live = await garden.get("ConfigMap", "garden-dev/note");
    expect(live.metadata.annotations).to.include({ note: second.env.ANNOTATION, short: "q#z" });
  });

  it("when they go", async () => {
    expect(await expectHidden(input(false))).to.include("data.note");
  });
});
