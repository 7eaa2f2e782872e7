import { expect } from "chai";
import { shoot } from "../../bed/gardener/landscape.ts";
import { runningPods } from "../../bed/gardener/installation.ts";
import { contents, controlPlane, parts, resetLandscape, seedEntry, startGardenlet } from "../../bed/gardenlet/index.ts";
import { eventually, garden, recordWrites, reset, runtime, targetFor, writesDuring } from "../../bed/index.ts";

const { landscape } = parts;
const json = ({ stdout }) => JSON.parse(stdout);
const resultsOf = (run) => Object.fromEntries(json(run).parts.map(({ part, result }) => [part, result]));

const away = seedEntry("away", {}, { seedCluster: targetFor(runtime.kubeconfig.replace(":6443", ":6444")) });

const workloadIdentity = {
  apiVersion: "security.gardener.cloud/v1alpha1",
  kind: "WorkloadIdentity",
  metadata: { namespace: "garden", name: "cloud" },
  spec: { audiences: ["cloud"], targetSystem: { type: "test" } },
};
const withIssuer = {
  gardenerAPIServer: { componentConfiguration: { workloadIdentity: { issuer: "https://issuer.example.test" } } },
};

describe(`a landscape in one file, with a stand-in gardenlet and ${controlPlane}`, function () {
  this.bail(true);
  let gardenlet;
  before(async () => {
    await resetLandscape();
    gardenlet = startGardenlet(runtime, garden);
  });
  after(() => gardenlet.stop());

  it("checks the input of all parts before the first write, and names each fault by its place in the file", async () => {
    const faulty = {
      gardenContents: { objects: [{ apiVersion: "v1", kind: "Secret", metadata: { name: "a" } }] },
      gardenerScheduler: { typo: 1 },
      seeds: [seedEntry(), seedEntry("second", { networks: { pods: "10" } })],
    };
    let run;
    expect(await writesDuring(async () => (run = await landscape.attempt("reconcile", faulty)))).to.deep.equal([]);
    expect(run.code).to.equal(2);
    expect(run.stderr)
      .to.include("gardenerScheduler.typo")
      .and.include("gardenContents.objects[0].metadata.namespace: is required")
      .and.include("seeds[1].componentConfiguration.seedConfig.spec.networks.pods: must be a range");
  });

  it("plans every part of an empty cluster", async () => {
    let run;
    expect(await writesDuring(async () => (run = await landscape.attempt(["plan", "--output=json"])))).to.deep.equal(
      [],
    );
    expect(run.code, run.stderr).to.equal(3);
    expect(resultsOf(run)).to.deep.equal({ "control-plane": "changes", contents: "changes", "seed/first": "changes" });
    expect(run.stdout).to.include('"kind": "CloudProfile"').and.not.include("kept-in-etcd");
  });

  it("plans a WorkloadIdentity only with an issuer in the imports", async () => {
    const gardenContents = { objects: [workloadIdentity] };
    const refused = await landscape.attempt("plan", { gardenContents });
    expect(refused.stderr).to.include("objects[0]: WorkloadIdentity/garden/cloud needs a workload-identity issuer");
    expect(refused.code).to.be.oneOf([1, 2]);
    const planned = await landscape.attempt("plan", { gardenContents, ...withIssuer });
    expect(planned.code, planned.stderr).to.equal(3);
  });

  it("installs the parts in their order, each under its own Lease", async () => {
    const writes = await recordWrites();
    const { exports } = await landscape.succeed("reconcile");
    const leases = (await writes())
      .filter(({ resource }) => resource === "leases")
      .map(({ cluster, name }) => `${cluster.name} ${name}`);
    expect([...new Set(leases)]).to.deep.equal([
      "runtime groundwork-gardener",
      "garden groundwork-garden-contents",
      "runtime groundwork-gardenlet",
    ]);
    expect(exports).to.include({ gardenerVersion: "v1.149.3" });
    expect((await garden.get("Seed", "first")).status.lastOperation.state).to.equal("Succeeded");
  });

  it("repeats with no write but Leases, and reports one status", async () => {
    expect(await writesDuring(() => landscape.succeed("reconcile"))).to.deep.equal([]);
    const { stdout } = await landscape.succeed(["status", "--output=prometheus"]);
    expect(stdout.match(/^groundwork_healthy.*/gm)).to.deep.equal([
      'groundwork_healthy{component="gardener",part="control-plane"} 1',
      'groundwork_healthy{component="garden-contents",part="contents"} 1',
      'groundwork_healthy{component="gardenlet",part="seed/first"} 1',
    ]);
  });

  it("lets a part move out of the file and back, and warns while it is dropped", async () => {
    const { stderr } = await landscape.succeed("reconcile", { seeds: [] });
    expect(stderr).to.include("dropped seed/first").and.include("delete --only seed/first");
    expect(await writesDuring(() => parts.contents.succeed("reconcile"))).to.deep.equal([]);
    expect(await writesDuring(() => parts.gardenlet.succeed("reconcile")))
      .to.include("patch configmaps/groundwork-seed-first")
      .and.not.include("patch deployments/gardenlet");
    expect((await landscape.succeed("reconcile", { seeds: [] })).stderr).to.not.include("dropped");
  });

  it("finishes one Seed although another is out of reach, and names that", async () => {
    const run = await landscape.attempt(["reconcile", "--output=json"], { seeds: [away, seedEntry()] });
    expect(run.code).to.equal(1);
    expect(resultsOf(run)).to.include({ "seed/away": "failed", "seed/first": "reconciled" });
    expect(run.stderr).to.include("Failed: seed/away.");
    await landscape.succeed(["status", "--only=seed/first", "--only=contents"], { seeds: [away, seedEntry()] });
    expect((await landscape.attempt(["plan", "--only=seed/third"])).stderr).to.include(
      "they have control-plane, contents, seed/first",
    );
  });

  it("fails the plan for an invalid Seed, although the contents change first", async () => {
    const note = { apiVersion: "v1", kind: "ConfigMap", metadata: { namespace: "garden", name: "note" } };
    const seeds = [seedEntry("first", { provider: { zones: ["a", "a"] } })];
    const run = await landscape.attempt(["plan", "--output=json"], {
      gardenContents: { objects: [...contents, note] },
      seeds,
    });
    expect(resultsOf(run)).to.include({ contents: "changes", "seed/first": "failed" });
    expect(run.stderr).to.match(/would refuse the Seed.*Duplicate value/);
  });

  it("restarts the gardenlet for a new default domain, and lets a dropped one go with its last Shoot", async () => {
    const withDomains = (...names) => ({
      defaultDomains: names.map((name) => ({ provider: "test", domain: `${name}.test`, stringCredentials: {} })),
    });
    const defaults = async () => (await garden.get("Seed", "first")).spec.dns.defaults.map(({ domain }) => domain);
    await landscape.succeed("reconcile", withDomains("old"));
    expect(await defaults()).to.deep.equal(["old.test"]);

    await garden.create({
      ...shoot,
      metadata: { ...shoot.metadata, annotations: { "confirmation.gardener.cloud/deletion": "true" } },
      spec: { ...shoot.spec, seedName: "first", dns: { domain: "first-shoot.dev.old.test" } },
    });
    const { stderr } = await landscape.succeed("reconcile", withDomains("new"));
    expect(stderr)
      .to.include("names in new.test, and no longer in old.test")
      .and.include("keeps the dropped default domain old.test");
    expect(await defaults()).to.deep.equal(["new.test", "old.test"]);

    await garden.delete("Shoot", "garden-dev/first-shoot");
    await eventually(async () => (await garden.get("Shoot", "garden-dev/first-shoot")) === undefined);
    await landscape.succeed("reconcile", withDomains("new"));
    expect(await defaults()).to.deep.equal(["new.test"]);

    const writes = await writesDuring(() => landscape.succeed("reconcile"));
    expect(writes).to.include("delete secrets/default-domain-old-test").and.not.include("patch deployments/gardenlet");
    expect(await garden.get("Secret", "garden/default-domain-new-test")).to.not.equal(undefined);
  });

  it("installs an issuer with its first WorkloadIdentity, and does not drop it while that exists", async () => {
    await landscape.succeed("reconcile", {
      gardenContents: { objects: [...contents, workloadIdentity] },
      ...withIssuer,
    });
    let run;
    expect(await writesDuring(async () => (run = await landscape.attempt("reconcile")))).to.deep.equal([]);
    expect(run.stderr).to.include(
      "issuer: is no longer set, so WorkloadIdentity/garden/cloud would get no more tokens",
    );
    await landscape.succeed(["reconcile", "--only=contents"]);
    await landscape.succeed("reconcile");
  });

  it("repairs every part under watch", async () => {
    const run = landscape.start("watch", {}, { env: { GROUNDWORK_INPUT_REST_SECONDS: "0" } });
    await eventually(() => run.stdout.includes("Reconciled seed/first"));
    await runtime.delete("Service", "garden/gardenlet");
    await garden.patch("Namespace", "garden-dev", { metadata: { labels: { "gardener.cloud/role": "other" } } });
    await eventually(async () => (await runtime.get("Service", "garden/gardenlet")) !== undefined);
    await eventually(
      async () => (await garden.get("Namespace", "garden-dev")).metadata.labels["gardener.cloud/role"] === "project",
    );
    run.signal();
    expect((await run.done).code, run.stderr).to.equal(0);
  });

  it("checks every guard before it deletes anything", async () => {
    await garden.create({
      ...shoot,
      metadata: { ...shoot.metadata, annotations: { "confirmation.gardener.cloud/deletion": "true" } },
      spec: { ...shoot.spec, seedName: "first" },
    });
    let run;
    expect(await writesDuring(async () => (run = await landscape.attempt("delete")))).to.deep.equal([]);
    expect(run.code).to.equal(1);
    expect(run.stderr)
      .to.include("Failed: control-plane, contents, seed/first.")
      .and.include("Shoot/garden-dev/first-shoot");
    await garden.delete("Shoot", "garden-dev/first-shoot");
    await eventually(async () => (await garden.get("Shoot", "garden-dev/first-shoot")) === undefined);
  });

  it("deletes the parts in reverse, and can repeat that", async () => {
    const { stdout } = await landscape.succeed("delete");
    expect(stdout.match(/^Deleted \S+/gm)).to.deep.equal([
      "Deleted seed/first:",
      "Deleted contents:",
      "Deleted control-plane:",
    ]);
    expect(await runningPods()).to.deep.equal([]);
    expect(await writesDuring(() => landscape.succeed("delete"))).to.deep.equal([]);
  });
});

describe("a landscape that is upgraded, with stand-ins", () => {
  it("plans the gardenlet ahead of its API server, and takes the control plane first", async () => {
    await reset();
    const gardenlet = startGardenlet(runtime, garden);
    try {
      await landscape.succeed("reconcile", {}, { version: "v1.148.0" });
      const plan = await landscape.attempt("plan");
      expect(plan.code, plan.stderr).to.equal(3);
      expect(plan.stderr).not.to.include("Upgrade the control plane first");
      expect(plan.stdout).to.match(/groundwork-gardener\n +Groundwork's own state\. It records the version v1\.149\.3/);
      expect((await landscape.attempt(["reconcile", "--only=seed/first"])).stderr).to.include(
        "Upgrade the control plane first",
      );
      const rolled = (await writesDuring(() => landscape.succeed("reconcile"))).filter((write) =>
        write.includes("deployments/"),
      );
      expect([rolled[0], rolled.at(-1)]).to.deep.equal([
        "patch deployments/gardener-apiserver",
        "patch deployments/gardenlet",
      ]);
    } finally {
      await gardenlet.stop();
    }
  });
});
