import { existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect } from "chai";
import { age, ageKey, openedWithAge } from "../bed/age.ts";
import { runtime, writesDuring } from "../bed/index.ts";
import { inTime, reconcile } from "../node/scenario.ts";
import {
  describeGarden,
  emptyNode,
  gardenOf,
  landscape,
  notesIn,
  putNote,
  QUIET_SCHEDULE,
  storedValue,
} from "../node/virtual-garden/landscape.ts";
import { startObjectStore } from "../node/virtual-garden/object-store.ts";
import { runScheduledBackup } from "../node/virtual-garden/store.ts";

const NO_EXPORTS = { env: { EXPORTS_PATH: "" } };
const ROTATION = { encryptionKeyRotation: { id: "one" } };

describeGarden("the sealed keys in the backup store, for a pipeline that keeps no file", () => {
  let store, key, first, garden;
  const imports = (more) => ({
    sealing: { recipients: [key.recipient] },
    virtualGarden: { etcd: { backup: { ...store.imports, schedule: QUIET_SCHEDULE } } },
    ...more,
  });
  const inStore = (name) => join(store.files, name);
  const numberOf = (name) => Number(name.split("-")[2]);
  const copies = () =>
    readdirSync(store.files)
      .filter((name) => name.startsWith("groundwork-exports-"))
      .sort((one, other) => numberOf(one) - numberOf(other));
  const newestKeys = () => openedWithAge(readFileSync(inStore(copies().at(-1))), key);
  const encryptionOf = ({ virtualGardenKeys }) => virtualGardenKeys.kubernetes.encryption;
  const nameIn = (configuration) => /name: (\S+)/.exec(configuration)[1];

  /** The name of the key with which the kube-apiserver encrypts a new Secret. */
  async function keyInUse(note) {
    await putNote(garden, note);
    const etcd = { ...first.open, ...first.keys };
    return (await storedValue(etcd, `/registry/secrets/default/${note}`)).split(":")[4];
  }

  before(async () => {
    key = ageKey();
    store = await startObjectStore();
    await store.createSecret();
  });
  after(() => store.stop());

  it("are there before the first snapshot, which the user's key opens too", async () => {
    const { stderr } = await landscape.succeed(reconcile, imports(), NO_EXPORTS);
    expect(stderr).not.to.include("not known to be exported");
    const [copy] = copies();
    expect(readFileSync(inStore(copy), "utf8")).not.to.match(/PRIVATE KEY|AGE-SECRET-KEY|secret:/);
    const snapshots = readdirSync(store.files).filter((name) => name.endsWith(".db.gz.age"));
    for (const name of snapshots) expect(statSync(inStore(name)).ctimeMs).to.be.above(statSync(inStore(copy)).ctimeMs);
    const opened = join(dirname(key.file), "snapshot.gz");
    age(["--decrypt", "--identity", key.file, "--output", opened, inStore(snapshots[0])]);
    expect(gunzipSync(readFileSync(opened)).includes("/registry/")).to.equal(true);
    await landscape.succeed("status", imports());
  });

  it("need no Job in a quiet run, whose exports hold the same text", async () => {
    let run;
    const writes = await writesDuring(async () => (run = await landscape.succeed(reconcile, imports())));
    expect(writes).to.deep.equal([]);
    expect(copies()).to.have.length(1);
    expect(readFileSync(inStore(copies()[0]), "utf8")).to.include(run.exports.seal.checksum);
    first = { open: run.exports, keys: newestKeys() };
    garden = await gardenOf(first.keys);
  });

  it("never get a newer copy with fewer keys", async () => {
    const planted = inStore("groundwork-exports-99-0123456789abcdef.yaml");
    writeFileSync(planted, "# keys: a-key-that-the-state-lacks\n");
    const sealing = { recipients: [key.recipient, ageKey().recipient] };
    const { code, stderr } = await landscape.attempt(reconcile, imports({ sealing }), NO_EXPORTS);
    expect(stderr).to.include("holds a key that this installation lacks");
    expect([code, inStore(copies().at(-1))]).to.deep.equal([1, planted]);
    rmSync(planted);
    await landscape.succeed(reconcile, imports(), NO_EXPORTS);
  });

  it("come back with the next backup once they are deleted", async () => {
    for (const name of copies()) rmSync(inStore(name));
    expect(await runScheduledBackup()).to.equal("succeeded");
    expect(newestKeys().workloadIdentityKey).to.deep.equal(first.keys.workloadIdentityKey);
  });

  it("let a repair pass while the store is gone, but no new key", async () => {
    const bucket = dirname(store.files);
    renameSync(bucket, `${bucket}-away`);
    await runtime.delete("Deployment", "garden/gardener-scheduler");
    await landscape.succeed(reconcile, imports(), NO_EXPORTS);

    await runtime.delete("Deployment", "garden/gardener-scheduler");
    const { code, stderr } = await landscape.attempt(reconcile, imports(ROTATION), NO_EXPORTS);
    expect(stderr).to.include("could not be copied into the backup store");
    expect(code).to.equal(1);
    expect(await runtime.get("Deployment", "garden/gardener-scheduler")).not.to.equal(undefined);
    expect((await landscape.attempt("status", imports(ROTATION))).stdout).to.include("not known to be exported");
    expect(existsSync(bucket)).to.equal(false);
    renameSync(`${bucket}-away`, bucket);
  });

  it("have a new key before it is used", async () => {
    await landscape.succeed(reconcile, imports(ROTATION), NO_EXPORTS);
    const former = nameIn(encryptionOf(first.keys).active);
    expect(await keyInUse("under-the-former-key")).to.equal(former);
    expect(nameIn(encryptionOf(newestKeys()).change.target)).not.to.equal(former);
  });

  it("bring a lost cluster back with the age key alone, after a run was killed in the middle of the rotation", async () => {
    const fresh = nameIn(encryptionOf(newestKeys()).change.target);
    const run = landscape.start(reconcile, imports(ROTATION), NO_EXPORTS);
    await inTime(() => run.exited || run.stderr.includes("Rewrite every encrypted object"));
    run.signal("SIGKILL");
    expect((await run.done).signal, run.stderr).to.equal("SIGKILL");
    expect(await keyInUse("under-the-new-key")).to.equal(fresh);
    expect(await runScheduledBackup()).to.equal("succeeded");

    await emptyNode();
    await store.createSecret();
    const restore = ["restore", "--to=latest", `--age-identity=${key.file}`, "--timeout=14m"];
    await landscape.succeed(restore, imports(ROTATION), NO_EXPORTS);
    expect(await notesIn(await gardenOf(first.keys))).to.deep.equal(["under-the-former-key", "under-the-new-key"]);
  });

  it("stay the same in a repeat, once the rotation has ended", async () => {
    const textAfterRun = async () =>
      readFileSync((await landscape.succeed(reconcile, imports(ROTATION))).exportsPath, "utf8");
    const text = await textAfterRun();
    expect(encryptionOf(openedWithAge(text, key)).retired).to.have.length(1);
    expect(await textAfterRun()).to.equal(text);
  });
});
