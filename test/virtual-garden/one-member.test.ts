import { expect } from "chai";
import { runtime } from "../bed/index.ts";
import { merged } from "../bed/merged.ts";
import { inTime, reconcile } from "../node/scenario.ts";
import {
  claimOf,
  describeGarden,
  etcdOf,
  gardenOf,
  landscape,
  member,
  notesIn,
  putNote,
} from "../node/virtual-garden/landscape.ts";
import { reconcileAsPlanned } from "./effects.ts";

const withEtcd = (etcd) => ({
  virtualGarden: { etcd: { quota: "16Mi", backup: { persistentVolumeClaim: "garden-backups" }, ...etcd } },
});

describeGarden("an etcd of one member", () => {
  let exports, garden;

  before(async () => {
    ({ exports } = await landscape.succeed(reconcile, withEtcd()));
    garden = await gardenOf(exports);
  });

  it("reports a full quota, and takes writes again after a run", async () => {
    const etcd = await etcdOf(exports);
    const entry = { key: "a2V5", value: Buffer.alloc(2 ** 19).toString("base64") };
    await inTime(async () => (await etcd.raw("POST", "/v3/kv/put", entry)).status === 429);
    expect((await garden.raw("POST", "/api/v1/namespaces", { metadata: { name: "more" } })).status).to.equal(500);
    const { code, stdout } = await landscape.attempt("status", withEtcd());
    expect(code).to.equal(3);
    expect(stdout).to.include("NOSPACE");
    expect((await reconcileAsPlanned(withEtcd())).join()).to.include("compact and defragment");
    await putNote(garden, "kept");
  });

  it("defragments by its CronJob", async () => {
    const { jobTemplate } = (await runtime.get("CronJob", "garden/virtual-garden-etcd-defrag")).spec;
    await runtime.create({
      apiVersion: "batch/v1",
      kind: "Job",
      metadata: { name: "defrag", namespace: "garden" },
      spec: jobTemplate.spec,
    });
    const { status } = await inTime(async () => {
      const job = await runtime.get("Job", "garden/defrag");
      return (job.status.succeeded ?? job.status.failed) !== undefined && job;
    });
    expect(status.succeeded).to.equal(1);
  });

  it("does not start empty once its only volume is lost, and names the restore", async () => {
    // A new schedule takes a snapshot.
    const imports = withEtcd({ backup: { persistentVolumeClaim: "garden-backups", schedule: "@daily" } });
    await landscape.succeed(reconcile, imports);
    await runtime.delete("PersistentVolumeClaim", claimOf(0));
    await runtime.delete("Pod", `garden/${member(0)}`);
    // The pod serves on for a moment, and only then is the volume lost.
    await inTime(async () => (await garden.raw("GET", "/readyz").catch(() => ({}))).status !== 200);
    const { code, stderr } = await landscape.attempt(reconcile, imports);
    expect(code, stderr).to.equal(1);
    expect(stderr).to.include("groundwork restore --to latest");
    expect((await landscape.attempt("status", imports)).code).to.equal(3);
  });

  it("gets its data back from the last backup", async () => {
    await landscape.succeed(reconcile, withEtcd({ restore: { id: "disk", snapshot: "latest.db" } }));
    expect(await notesIn(garden)).to.deep.equal(["kept"]);
  });

  it("restores a snapshot from before a change of the service-account key", async () => {
    const imports = (id) =>
      merged(withEtcd({ restore: { id, snapshot: "latest.db" } }), {
        virtualGarden: { rotation: { serviceAccountKey: { id: "1" } } },
      });
    await landscape.succeed(reconcile, imports("disk"));
    await putNote(garden, "later");
    await landscape.succeed(reconcile, imports("back"));
    expect(await notesIn(garden)).to.deep.equal(["kept"]);
  });
});
