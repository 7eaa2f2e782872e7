import { expect } from "chai";
import { copyFileSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { runtime } from "../bed/index.ts";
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
} from "../node/virtual-garden/landscape.ts";
import { startObjectStore } from "../node/virtual-garden/object-store.ts";
import { runScheduledBackup } from "../node/virtual-garden/store.ts";

async function expectRefused(imports, text) {
  const { code, stderr } = await landscape.attempt(reconcile, imports);
  expect(code, stderr).to.equal(1);
  expect(stderr, stderr).to.include(text);
}

describeGarden("a backup store through a garden's life", () => {
  let store, exports;
  const withEtcd = (etcd, more) => ({ virtualGarden: { etcd: { backup: store.imports, ...etcd } }, ...more });
  const restore = { id: "1", snapshot: "latest.db" };
  const inStore = (name) => join(store.files, name);

  before(async () => {
    store = await startObjectStore();
    await store.createSecret();
    ({ exports } = await landscape.succeed(reconcile, withEtcd()));
  });
  after(() => store.stop());

  it("gets its mark again from the next scheduled backup once it was emptied", async () => {
    const mark = readdirSync(store.files).find((name) => name.startsWith("groundwork-owner-"));
    copyFileSync(inStore("latest.db"), join(store.files, "..", "without-note.db"));
    for (const name of readdirSync(store.files)) rmSync(inStore(name));
    await putNote(await gardenOf(exports), "checked");
    expect(await runScheduledBackup()).to.equal("succeeded");
    expect(readdirSync(store.files)).to.include.members([mark, "latest.db"]);
  });

  it("restores the file that was checked, although it changes during the trial and the run is killed", async () => {
    await putNote(await gardenOf(exports), "later");
    // The StatefulSet is then both removed and changed, which the example's rights must allow.
    const imports = withEtcd({ restore, quota: "4Gi" });
    const run = landscape.start(reconcile, imports);
    await inTime(async () => {
      const [trial] = await livePods("garden", "job-name=virtual-garden-etcd-restore-trial");
      return trial?.status.initContainerStatuses?.[0].state.terminated;
    });
    copyFileSync(join(store.files, "..", "without-note.db"), inStore("latest.db"));
    await inTime(() => run.exited || run.stderr.includes("Stop etcd's clients"));
    run.signal("SIGKILL");
    expect((await run.done).signal, run.stderr).to.equal("SIGKILL");

    await landscape.succeed(reconcile, imports);
    expect(await notesIn(await gardenOf(exports))).to.deep.equal(["checked"]);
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
