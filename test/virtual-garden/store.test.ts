import { expect } from "chai";
import { readdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually, runtime } from "../bed/index.ts";
import { inTime, livePods, reconcile } from "../node/scenario.ts";
import {
  claimOf,
  defaultBackup,
  describeGarden,
  emptyNode,
  gardenOf,
  landscape,
  notesIn,
  putNote,
  QUIET_SCHEDULE,
} from "../node/virtual-garden/landscape.ts";
import { startObjectStore } from "../node/virtual-garden/object-store.ts";
import { endOfJob, runScheduledBackup, startScheduled } from "../node/virtual-garden/store.ts";

async function expectRefused(imports, text) {
  const { code, stderr } = await landscape.attempt(reconcile, imports);
  expect(code, stderr).to.equal(1);
  expect(stderr, stderr).to.include(text);
  return stderr;
}

describeGarden("a backup store through a garden's life", () => {
  let store, exports, mark;
  const plain = { sealed: false, continuous: false, verifySchedule: false, schedule: QUIET_SCHEDULE };
  const withEtcd = ({ backup, ...etcd } = {}, more = {}) => ({
    virtualGarden: { etcd: { backup: backup !== false && { ...store.imports, ...plain, ...backup }, ...etcd } },
    ...more,
  });
  const restore = { id: "1", snapshot: "latest.db" };
  const inStore = (name) => join(store.files, name);
  const files = () => readdirSync(store.files);
  const old = [1, 2, 3, 4, 5, 6, 7].map((age) => `virtual-garden-etcd-backup-2900000${9 - age}-abcde.db`);

  before(async () => {
    store = await startObjectStore();
    await store.createSecret();
    ({ exports } = await landscape.succeed(reconcile, withEtcd({ backup: false })));
    for (const [index, name] of [...old, "notes.txt"].entries()) {
      const time = new Date(Date.now() - (10 + index) * 86_400_000);
      writeFileSync(inStore(name), "old");
      utimesSync(inStore(name), time, time);
    }
  });
  after(() => store.stop());

  it("fails every run while it has never worked", async () => {
    const absent = withEtcd({ backup: { remote: "store:absent/garden" } });
    await expectRefused(absent, "NoSuchBucket");
    await expectRefused(absent, "NoSuchBucket");
  });

  it("is refused while it has snapshots that nothing shows to be this garden's", async () => {
    const stderr = await expectRefused(withEtcd(), "nothing shows that they are this installation's");
    [mark] = /groundwork-owner-\w+/.exec(stderr);
    expect(files()).to.have.members([...old, "notes.txt"]);
  });

  it("loses its old snapshots but the newest five, and no other file, after a good backup", async () => {
    writeFileSync(inStore(mark), "");
    ({ exports } = await landscape.succeed(reconcile, withEtcd()));
    const kept = [mark, "latest.db", "notes.txt", ...old.slice(0, 4)];
    expect(files())
      .to.have.length(kept.length + 1)
      .and.include.members(kept);
  });

  it("gets its mark again from the next scheduled backup once it was emptied, and status says so", async () => {
    for (const name of files()) rmSync(inStore(name));
    await putNote(await gardenOf(exports), "kept");
    expect(await runScheduledBackup()).to.equal("succeeded");
    expect(files()).to.include.members([mark, "latest.db"]);
    expect((await landscape.attempt("status", withEtcd())).stderr).to.include("found the store empty");
  });

  it("gets a backup whose pod was evicted", async () => {
    const job = await startScheduled("backup");
    const { metadata } = await eventually(async () => (await livePods("garden", `job-name=${job}`))[0]);
    const eviction = { apiVersion: "policy/v1", kind: "Eviction", metadata: { name: metadata.name } };
    await runtime.request("POST", `/api/v1/namespaces/garden/pods/${metadata.name}/eviction`, eviction);
    expect(await endOfJob(job)).to.equal("succeeded");
    const pods = await livePods("garden", `job-name=${job}`);
    expect(pods.map((pod) => pod.metadata.name))
      .to.have.length(1)
      .and.not.include(metadata.name);
  });

  it("gives the garden its data back", async () => {
    await putNote(await gardenOf(exports), "later");
    // The StatefulSet is then both stopped and changed, which the example's rights must allow.
    await landscape.succeed(reconcile, withEtcd({ restore, quota: "4Gi" }));
    expect(await notesIn(await gardenOf(exports))).to.deep.equal(["kept"]);
  });

  it("refuses the same restore in the next new cluster, with exports that do not know of it", async () => {
    await emptyNode();
    await store.createSecret();
    await expectRefused(withEtcd({ restore }, { restoreFrom: exports }), "has had the restore 1 already");
  });

  it("keeps the garden from starting empty with keys from before its first start", () => {
    const early = structuredClone(exports);
    delete early.virtualGardenKeys.etcd.founded;
    return expectRefused(withEtcd({}, { restoreFrom: early }), "etcd would start empty");
  });

  it("gives no snapshot to a garden with new keys", () =>
    expectRefused(withEtcd({ backup: false, restore: { ...restore, from: store.imports } }), "restoreFrom"));

  it("is refused to another garden that runs, and so are its exports", async () => {
    const same = { identity: exports.gardenerIdentity };
    await emptyNode();
    await store.createSecret();
    await landscape.succeed(reconcile, { ...same, ...defaultBackup });
    await expectRefused(withEtcd({}, same), "belongs to another installation");
    await expectRefused(
      withEtcd({ restore: { ...restore, id: "2" } }, { ...same, restoreFrom: exports }),
      "has other CAs",
    );
    await landscape.succeed("status", { ...same, ...defaultBackup });
  });

  it("is refused to a new garden if it is the claim of a purged one", async () => {
    const same = { identity: exports.gardenerIdentity };
    await landscape.succeed("delete", same);
    await runtime.delete("PersistentVolumeClaim", claimOf(0));
    await inTime(async () => !(await runtime.get("PersistentVolumeClaim", claimOf(0))));
    await landscape.succeed(["delete", "--purge"], same);
    await expectRefused({ ...same, ...defaultBackup }, "(the claim garden-backups) belongs to another installation");
    expect(await runtime.get("Secret", "garden/groundwork-gardener")).to.equal(undefined);
  });
});
