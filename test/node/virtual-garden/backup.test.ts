import { expect } from "chai";
import { copyFileSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { controllerDeployment } from "../../bed/gardener/landscape.ts";
import { runtime, writesDuring } from "../../bed/index.ts";
import { inTime, reconcile } from "../scenario.ts";
import { describeGarden, emptyNode, gardenOf, landscape, notesIn, podIds, putNote, storedValue } from "./landscape.ts";
import { startObjectStore } from "./object-store.ts";

const DEPLOYMENTS = "/apis/core.gardener.cloud/v1/controllerdeployments";
const keyOf = async (exports, name) => (await storedValue(exports, `/registry/secrets/default/${name}`)).split(":")[4];

describeGarden("backups of a garden that Groundwork deploys", () => {
  let store, exports, firstKey;
  const withEtcd = (etcd, more) => ({ virtualGarden: { etcd: { backup: store.imports, ...etcd } }, ...more });
  const rotated = { encryptionKeyRotation: { id: "1" } };
  const old = "virtual-garden-etcd-backup-old.db";

  before(async () => {
    store = await startObjectStore();
    await store.createSecret();
  });
  after(() => store.stop());

  it("takes a first snapshot into a claim that it creates, and reports its age", async () => {
    const imports = withEtcd({ backup: { persistentVolumeClaim: "garden-backups" } });
    ({ exports } = await landscape.succeed(reconcile, imports));
    expect((await landscape.succeed("status", imports)).stdout).to.match(/the last good backup is \d+ min old/);
    const garden = await gardenOf(exports);
    await putNote(garden, "early");
    await garden.request("POST", DEPLOYMENTS, controllerDeployment);
    firstKey = await keyOf(exports, "early");
  });

  it("fails on a store that refuses, and prunes nothing", async () => {
    for (const name of [old, "notes.txt"]) {
      writeFileSync(join(store.files, name), "old");
      utimesSync(join(store.files, name), 1000, 1000);
    }
    const refused = withEtcd({ backup: { ...store.imports, remote: "store:absent/garden" } });
    const { code, stderr } = await landscape.attempt(reconcile, refused);
    expect(code, stderr).to.equal(1);
    expect(stderr).to.include("NoSuchBucket");
    expect((await landscape.attempt("plan", refused)).stdout).to.include("Take a snapshot");
    expect(readdirSync(store.files)).to.have.members([old, "notes.txt"]);
  });

  it("prunes old backups, and no other file, after a good one in an object store", async () => {
    await landscape.succeed(reconcile, withEtcd());
    const files = readdirSync(store.files);
    expect(files).to.have.length(3).and.include.members(["latest.db", "notes.txt"]).and.not.include(old);
    copyFileSync(join(store.files, "latest.db"), join(store.files, "early.db"));
    await putNote(await gardenOf(exports), "late");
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

  it("never starts empty in a new runtime cluster", async () => {
    await emptyNode();
    await store.createSecret();
    const { code, stderr } = await landscape.attempt(reconcile, withEtcd({}, { ...rotated, restoreFrom: exports }));
    expect(code, stderr).to.equal(1);
    expect(stderr).to.include("virtualGarden.etcd.restore");
    expect(await runtime.get("Secret", "garden/groundwork-gardener")).to.equal(undefined);
  });

  it("restores a snapshot from before the rotation there, once", async () => {
    const imports = withEtcd({ restore: { id: "2", snapshot: "early.db" } }, { ...rotated, restoreFrom: exports });
    const restored = await landscape.succeed(reconcile, imports);
    expect(restored.exports.gardenerIdentity).to.equal(exports.gardenerIdentity);
    const garden = await gardenOf(exports);
    expect(await notesIn(garden)).to.deep.equal(["early"]);
    const { items } = await inTime(() => garden.request("GET", DEPLOYMENTS));
    expect(items.map(({ helm }) => helm.values)).to.deep.equal([controllerDeployment.helm.values]);
    expect(await writesDuring(() => landscape.succeed(reconcile, imports))).to.deep.equal([]);
  });
});
