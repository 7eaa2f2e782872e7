import { expect } from "chai";
import { topologies } from "../../bed/gardener/index.ts";
import { runner } from "../../bed/gardener/installation.ts";
import { reportOf, withKubeconfigs } from "../../bed/incident.ts";
import { eventually, pods, reset, runtime, succeed, writesDuring } from "../../bed/index.ts";
import * as osm from "../operating-system-manager/installation.ts";
import { accountTarget, applyExample } from "../running/examples.ts";

const LEASE = "garden/groundwork-gardener";
const gardener = runner(topologies.find(({ virtual }) => !virtual));
const administrator = { runtime: runtime.kubeconfig };
const runs = async () => (await reportOf("history", administrator)).installations.flatMap(({ runs }) => runs);
const eventReasons = async () =>
  (await runtime.list("Event", { labelSelector: "app.kubernetes.io/managed-by=groundwork" })).map(
    ({ reason }) => reason,
  );

describe("the history of Gardener, for an account that may not create Events", () => {
  let access;
  before(async () => {
    await reset();
    const createsEvents = ({ resources, verbs }) => resources.includes("events") && verbs.includes("create");
    const asReleased = (object) => ({ ...object, rules: object.rules?.filter((rule) => !createsEvents(rule)) });
    for (const file of ["runtime-rbac.yaml", "garden-rbac.yaml"]) await applyExample(runtime, file, asReleased);
    access = { runtimeCluster: await accountTarget(runtime) };
  });

  it("holds an install, and neither a quiet nor a refused run", async () => {
    const { summary, warnings } = JSON.parse((await gardener.succeed(["reconcile", "-o", "json"], access)).stdout);
    expect(warnings.join()).not.to.match(/event/i);
    expect(await eventReasons()).to.deep.equal([]);
    expect(await writesDuring(() => gardener.succeed("reconcile", access))).to.deep.equal([]);
    const refused = await runner(topologies[0], { version: "v1.148.0" }).attempt("reconcile", access);
    expect(refused.code, refused.stderr).to.equal(1);

    const [installation] = JSON.parse((await gardener.succeed(["history", "-o", "json"], access)).stdout).installations;
    expect(installation).to.include({ component: "gardener", namespace: "garden" });
    expect(installation.runs).to.have.length(1);
    const [run] = installation.runs;
    expect(run).to.deep.include({ operation: "reconcile", version: "v1.149.3", result: "succeeded", summary });
    expect(Date.parse(run.time)).to.be.closeTo(Date.now(), 600_000);
    expect(run.changes[0].ref.kind).to.equal("Deployment");
  });

  it("names a repaired field, from a kubeconfig that may not list Leases", async () => {
    await runtime.patch("Deployment", "garden/gardener-scheduler", { spec: { replicas: 2 } });
    await gardener.succeed("reconcile", access);
    const { stdout } = await withKubeconfigs("history", { runtime: access.runtimeCluster.spec.config.kubeconfig });
    expect(stdout).to.match(
      /Z reconcile v1\.149\.3 succeeded \(\d+ s, by \S+\): 1 changed\n {2}Deployment\/garden\/gardener-scheduler changed \(repaired\): spec\.replicas\n/,
    );
  });

  it("shows a run that is under way, and keeps it as interrupted once it is killed", async () => {
    await pods.set("gardener-scheduler", "unready");
    await runtime.delete("Deployment", "garden/gardener-scheduler");
    const run = gardener.start("reconcile", access, { env: { GROUNDWORK_LEASE_SECONDS: "2" } });
    await eventually(async () => expect((await runs())[0].result).to.equal("running"));
    const { holderIdentity } = (await runtime.get("Lease", LEASE)).spec;
    run.signal("SIGKILL");
    await run.done;
    await runtime.patch("Lease", LEASE, { spec: { holderIdentity: null } });

    await gardener.succeed("delete", access);
    const [deleted, killed, ...earlier] = await runs();
    expect(deleted).to.include({ operation: "delete", version: "v1.149.3", result: "succeeded" });
    expect(killed).to.include({ holder: holderIdentity, result: "interrupted" });
    expect(earlier).to.have.length(2);
  });
});

describe("the history of a component whose delete leaves nothing", () => {
  before(reset);

  it("is told by the Events afterwards", async () => {
    await succeed("reconcile", osm.input());
    await succeed("delete", osm.input());
    expect((await runtime.list("Lease")).filter(({ metadata }) => /^groundwork/.test(metadata.name))).to.deep.equal([]);
    expect(await eventReasons()).to.have.members(["Reconciled", "Deleted"]);
    expect((await runs()).map(({ operation }) => operation)).to.deep.equal(["delete", "reconcile"]);
  });
});
