import { expect } from "chai";
import { runningPods } from "../bed/gardener/installation.ts";
import { runtime, writesDuring } from "../bed/index.ts";
import { inTime, livePods } from "../node/scenario.ts";
import { gardenOf, listSeeds, podIds } from "../node/virtual-garden/landscape.ts";
import { auditEvents, refusalsIn } from "./audit.ts";
import { confirmProject, describeLandscape, example, SEED, shoot, SHOOTS } from "./example.ts";

const OURS = "app in (gardener,virtual-garden)";
const MERGE = { "content-type": "application/merge-patch+json" };

const placed = { vpa: true, tolerations: [{ key: "dedicated", operator: "Exists" }] };
const auditPolicy = {
  omitStages: ["RequestReceived"],
  rules: [{ level: "Metadata", userGroups: ["gardener.cloud:system:seeds"] }],
};
const overlay = {
  gardenerAPIServer: { deploymentConfiguration: placed },
  gardenerScheduler: { deploymentConfiguration: placed },
  virtualGarden: { tolerations: placed.tolerations, kubeAPIServer: { auditPolicy } },
};

describeLandscape("the life of the example landscape", () => {
  let garden;
  const changes = { overlay };

  it("goes from an empty node to a ready Seed in one run, and leaves no bootstrap object", async () => {
    const { exports, stdout } = await example.succeed("reconcile", changes);
    console.log(stdout.replace(/^/gm, "      "));
    garden = await gardenOf(exports);
    const { status } = await garden.request("GET", SEED);
    expect(status.lastOperation.state).to.equal("Succeeded");
    expect(status.conditions.filter((one) => one.status !== "True")).to.deep.equal([]);
    expect(await runtime.get("Secret", "garden/gardenlet-kubeconfig-bootstrap")).to.equal(undefined);
    expect(await garden.get("ServiceAccount", "garden/gardenlet-bootstrap-first")).to.equal(undefined);
  });

  it("has the scheduler place a Shoot", async () => {
    await garden.request("POST", SHOOTS, shoot);
    await inTime(async () => expect((await garden.request("GET", `${SHOOTS}/one`)).spec.seedName).to.equal("first"));
  });

  it("gives new Shoots a new default domain, and keeps a dropped one that a Shoot uses", async () => {
    const domainOf = async (name) => (await garden.request("GET", `${SHOOTS}/${name}`)).spec.dns.domain;
    expect(await domainOf("one")).to.equal("one.dev.shoots.staging.example.com");
    overlay.defaultDomains = [{ domain: "new.example.com", provider: "aws-route53", stringCredentials: { key: "a" } }];
    await example.succeed("reconcile", changes);
    const { defaults } = (await garden.request("GET", SEED)).spec.dns;
    expect(defaults.map(({ domain }) => domain)).to.deep.equal(["new.example.com", "shoots.staging.example.com"]);
    const second = { ...shoot, metadata: { name: "two" }, spec: { ...shoot.spec, seedName: "first" } };
    expect((await garden.request("POST", `${SHOOTS}?dryRun=All`, second)).spec.dns.domain).to.equal(
      "two.dev.new.example.com",
    );
  });

  it("has the seed authorizer refuse the gardenlet nothing but ManagedSeeds", async () => {
    const events = await auditEvents();
    expect(events.length).to.be.above(50);
    expect(refusalsIn(events).filter((one) => one !== "get managedseeds")).to.deep.equal([]);
  });

  it("repeats with no write but Leases, with autoscalers and tolerations too", async () => {
    // The first run had no CRD for the autoscalers yet.
    await example.succeed("reconcile", changes);
    expect(await runtime.get("VerticalPodAutoscaler", "garden/gardener-scheduler-vpa")).to.not.equal(undefined);
    const pods = await podIds(OURS);
    let again;
    expect(
      await writesDuring(async () => (again = await example.succeed(["reconcile", "--output=json"], changes))),
    ).to.deep.equal([]);
    expect(
      JSON.parse(again.stdout)
        .parts.flatMap((part) => part.changes)
        .filter(({ outcome }) => outcome !== "unchanged"),
    ).to.deep.equal([]);
    expect(await podIds(OURS)).to.deep.equal(pods);
    await example.succeed("status", changes);
  });

  it("brings an extension's changed values to the Seed before it ends", async () => {
    changes.values = { note: "second" };
    await example.succeed("reconcile", changes);
    const notes = await runtime.list("ConfigMap", { fieldSelector: "metadata.name=note" });
    expect(notes.map(({ data }) => data.note)).to.deep.equal(["second"]);
  });

  it("rolls the control plane out while the resource manager is stopped", async () => {
    const scale = (replicas) => runtime.patch("Deployment", "garden/gardener-resource-manager", { spec: { replicas } });
    await scale(0);
    await inTime(
      async () =>
        (await runtime.list("Pod", { namespace: "garden", labelSelector: "app=gardener-resource-manager" })).length ===
        0,
    );
    const before = await podIds("role=scheduler");
    overlay.gardenerScheduler.componentConfiguration = { config: { logLevel: "error" } };
    overlay.virtualGarden.kubeAPIServer.eventTTL = "2h";
    await example.succeed(["reconcile", "--only=control-plane"], changes);
    expect(await podIds("role=scheduler"))
      .to.have.length(1)
      .and.not.deep.equal(before);
    await scale(1);
  });

  it("refuses to delete anything while a Shoot exists", async () => {
    changes.edit = confirmProject;
    await example.succeed("reconcile", changes);
    let refused;
    expect(await writesDuring(async () => (refused = await example.attempt("delete", changes)))).to.deep.equal([]);
    expect(refused.code).to.equal(1);
    expect(refused.stderr).to.include("Shoot/garden-dev/one");
  });

  it("deletes a Seed that stays away although its gardenlet restarts just then, and serves on", async () => {
    await garden.request("PATCH", `${SHOOTS}/one`, { metadata: { finalizers: null } }, MERGE).catch(() => {});
    await garden.request("DELETE", `${SHOOTS}/one`);
    await inTime(
      async () =>
        (await garden.raw("PATCH", `${SHOOTS}/one`, { metadata: { finalizers: null } }, MERGE)).status === 404,
    );
    const refused = await example.attempt(["delete", "--only=seed/first"], changes);
    expect(refused.stderr).to.match(/would delete its CRDs.*VerticalPodAutoscaler\/garden\/gardener-/);
    placed.vpa = false;
    await example.succeed("reconcile", changes);

    const run = example.start(["delete", "--only=seed/first"], changes);
    await inTime(
      async () => run.exited || (await garden.request("GET", SEED)).metadata.deletionTimestamp !== undefined,
    );
    await inTime(async () => run.exited || (await garden.raw("GET", SEED)).status === 404);
    for (const { metadata } of await livePods("garden", "role=gardenlet"))
      await runtime.delete("Pod", `garden/${metadata.name}`);
    const { code, stderr } = await run.done;
    expect(code, stderr).to.equal(0);
    expect(await runningPods({ labelSelector: "role=gardenlet" })).to.deep.equal([]);
    expect(await listSeeds(garden)).to.deep.equal([]);
    expect(await runtime.get("NetworkPolicy", "garden/deny-all")).to.equal(undefined);
  });

  it("deletes the rest", async () => {
    await example.succeed("delete", changes);
    expect(await runningPods({ namespace: "garden" })).to.deep.equal([]);
    await example.succeed("delete", changes);
  });
});
