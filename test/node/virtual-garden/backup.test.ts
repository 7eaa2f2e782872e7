import { expect } from "chai";
import { copyFileSync, readdirSync, readFileSync, renameSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { controllerDeployment } from "../../bed/gardener/landscape.ts";
import { runtime, writesDuring } from "../../bed/index.ts";
import { inTime, reconcile } from "../scenario.ts";
import {
  defaultBackup,
  describeGarden,
  emptyNode,
  gardenOf,
  landscape,
  notesIn,
  podIds,
  putNote,
  QUIET_SCHEDULE,
  storedValue,
} from "./landscape.ts";
import { startObjectStore } from "./object-store.ts";
import { contentsOfStore, forgetRestores, runScheduledBackup } from "./store.ts";

const DEPLOYMENTS = "/apis/core.gardener.cloud/v1/controllerdeployments";
const keyOf = async (exports, name) => (await storedValue(exports, `/registry/secrets/default/${name}`)).split(":")[4];

describeGarden("backups of a garden that Groundwork deploys", () => {
  let store, exports, firstKey, mark;
  const inStore = (more) => ({ ...store.imports, schedule: QUIET_SCHEDULE, ...more });
  const withEtcd = (etcd, more) => ({ virtualGarden: { etcd: { backup: inStore(), ...etcd } }, ...more });
  const rotated = { encryptionKeyRotation: { id: "1" } };
  const old = [1, 2, 3, 4, 5, 6, 7].map((age) => `virtual-garden-etcd-backup-2900000${9 - age}-abcde.db`);
  const early = "virtual-garden-etcd-backup-28000000-early.db";
  const files = () => readdirSync(store.files);
  const setAge = (name, days) => {
    const time = new Date(Date.now() - days * 86_400_000);
    utimesSync(join(store.files, name), time, time);
  };
  const restoring = () => withEtcd({ restore: { id: "2", snapshot: early } }, { ...rotated, restoreFrom: exports });

  before(async () => {
    store = await startObjectStore();
    await store.createSecret();
  });
  after(() => store.stop());

  it("backs up to a claim by default, and counts keys that are not exported as trouble", async () => {
    const { stderr } = await landscape.succeed([...reconcile, "--exports-without-keys"], defaultBackup);
    expect(stderr).to.include("not known to be exported");
    expect(await runtime.get("PersistentVolumeClaim", "garden/garden-backups")).to.not.equal(undefined);
    const { code, stdout } = await landscape.attempt("status", defaultBackup);
    expect(code, stdout).to.equal(3);
    expect(stdout).to.include("not known to be exported");
    await landscape.succeed("plan", defaultBackup);
  });

  it("reports the backup's age, and is healthy once the keys are exported", async () => {
    const run = await landscape.succeed(reconcile, defaultBackup);
    exports = run.exports;
    expect(run.stderr).to.not.include("not known to be exported");
    expect((await landscape.succeed("status", defaultBackup)).stdout).to.match(/the last good backup is \d+ min old/);
    const garden = await gardenOf(exports);
    await putNote(garden, "early");
    await garden.request("POST", DEPLOYMENTS, controllerDeployment);
    firstKey = await keyOf(exports, "early");
  });

  it("fails on a store that refuses, and prunes nothing", async () => {
    for (const [index, name] of [...old, "notes.txt"].entries()) {
      writeFileSync(join(store.files, name), "old");
      setAge(name, 10 + index);
    }
    const refused = withEtcd({ backup: inStore({ remote: "store:absent/garden" }) });
    const { code, stderr } = await landscape.attempt(reconcile, refused);
    expect(code, stderr).to.equal(1);
    expect(stderr).to.include("NoSuchBucket");
    expect((await landscape.attempt("plan", refused)).stdout).to.include("Take a snapshot");
    expect(files()).to.have.members([...old, "notes.txt"]);
  });

  it("refuses a store with snapshots that nothing shows to be its own", async () => {
    const { code, stderr } = await landscape.attempt(reconcile, withEtcd());
    expect(code, stderr).to.equal(1);
    [mark] = /groundwork-owner-\w+/.exec(stderr);
    expect(files()).to.have.members([...old, "notes.txt"]);
  });

  it("prunes old backups but the newest five, and no other file, after a good one in an object store", async () => {
    writeFileSync(join(store.files, mark), "");
    await landscape.succeed(reconcile, withEtcd());
    const kept = [mark, "latest.db", "notes.txt", ...old.slice(0, 4)];
    expect(files())
      .to.have.length(kept.length + 1)
      .and.include.members(kept);
    copyFileSync(join(store.files, "latest.db"), join(store.files, "early.db"));
    await putNote(await gardenOf(exports), "late");
  });

  it("needs a confirmation to end or redirect the backups", async () => {
    for (const imports of [defaultBackup, withEtcd({ backup: false })]) {
      const { code, stderr } = await landscape.attempt(reconcile, imports);
      expect(code, stderr).to.equal(1);
      expect(stderr).to.include(store.imports.remote).and.include("--confirm loss-");
    }
  });

  it("takes no scheduled backup into a store that has become another's", async () => {
    const other = join(store.files, "groundwork-owner-another");
    renameSync(join(store.files, mark), other);
    const before = contentsOfStore(store);
    expect(await runScheduledBackup()).to.equal("failed");
    expect(contentsOfStore(store)).to.deep.equal(before);
    renameSync(other, join(store.files, mark));
  });

  it("stops nothing for a damaged snapshot", async () => {
    const damaged = readFileSync(join(store.files, "early.db"));
    damaged[damaged.length >> 1] ^= 1;
    writeFileSync(join(store.files, "damaged.db"), damaged);
    const pods = await podIds("component in (etcd, kube-apiserver)");
    const { code, stderr } = await landscape.attempt(
      reconcile,
      withEtcd({ restore: { id: "1", snapshot: "damaged.db" } }),
    );
    expect(code, stderr).to.equal(1);
    expect(stderr).to.include("nothing was stopped").and.include("sha256");
    expect(await podIds("component in (etcd, kube-apiserver)")).to.deep.equal(pods);
  });

  it("rotates both encryption keys, once they are exported", async () => {
    const first = await landscape.succeed(reconcile, withEtcd({}, rotated));
    expect(first.exports.pending).to.have.length(2);
    expect(await keyOf(exports, "early")).to.equal(firstKey);
    ({ exports } = await landscape.succeed(reconcile, withEtcd({}, rotated)));
    expect(exports.pending).to.deep.equal([]);
    expect(await keyOf(exports, "early")).to.not.equal(firstKey);
    expect(exports.virtualGardenKeys.kubernetes.encryption.retired.map(({ name }) => name)).to.deep.equal([firstKey]);
    expect(exports.retiredEncryptionKeys).to.have.length(1);
  });

  it("refuses the usual command in a new runtime cluster each time, and stores nothing", async () => {
    await emptyNode();
    await store.createSecret();
    const before = contentsOfStore(store);
    for (const more of [{ identity: exports.gardenerIdentity }, {}]) {
      const refused = await landscape.attempt(reconcile, withEtcd({}, more));
      expect(refused.code, refused.stderr).to.equal(1);
      expect(refused.stderr).to.include("belongs to another installation").and.include("restoreFrom");
      expect(refused.exports).to.equal(undefined);
    }
    expect(contentsOfStore(store)).to.deep.equal(before);
    expect(await runtime.get("Secret", "garden/groundwork-gardener")).to.equal(undefined);
  });

  it("never starts empty there with the exports", async () => {
    const { code, stderr } = await landscape.attempt(reconcile, withEtcd({}, { ...rotated, restoreFrom: exports }));
    expect(code, stderr).to.equal(1);
    expect(stderr).to.include("groundwork restore --to latest");
    expect(await runtime.get("Secret", "garden/groundwork-gardener")).to.equal(undefined);
  });

  it("restores a snapshot from before the rotation there, once", async () => {
    renameSync(join(store.files, "early.db"), join(store.files, early));
    setAge(early, 30);
    const imports = restoring();
    const restored = await landscape.succeed(reconcile, imports);
    expect(restored.exports.gardenerIdentity).to.equal(exports.gardenerIdentity);
    const garden = await gardenOf(exports);
    expect(await notesIn(garden)).to.deep.equal(["early"]);
    const { items } = await inTime(() => garden.request("GET", DEPLOYMENTS));
    expect(items.map(({ helm }) => helm.values)).to.deep.equal([controllerDeployment.helm.values]);
    expect(await writesDuring(() => landscape.succeed(reconcile, imports))).to.deep.equal([]);
    expect(files()).to.include.members([early, old[0], mark]).and.not.include(old[3]);
  });

  it("knows of that restore from etcd's data alone", async () => {
    await forgetRestores();
    const { stdout } = await landscape.attempt("plan", restoring());
    expect(stdout).to.include("Note which restores are done").and.not.include("Check the snapshot");
  });
});
