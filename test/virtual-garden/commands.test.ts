// The commands backup and restore, as docs/recovery.md uses them. The tests share one garden, and build on each other.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { armor, Decrypter, generateX25519Identity, identityToRecipient } from "age-encryption";
import { expect } from "chai";
import { load } from "js-yaml";
import { runtime, temporaryFolder } from "../bed/index.ts";
import { inTime, reconcile } from "../node/scenario.ts";
import { storedGarden } from "../node/virtual-garden/kills.ts";
import {
  describeGarden,
  emptyNode,
  gardenOf,
  landscape,
  notesIn,
  podIds,
  putNote,
  QUIET_SCHEDULE,
} from "../node/virtual-garden/landscape.ts";
import { startObjectStore } from "../node/virtual-garden/object-store.ts";

const STATE = "garden/groundwork-gardener";
const PROJECTS = "/apis/core.gardener.cloud/v1beta1/projects";
const SERVERS = "component in (etcd, kube-apiserver)";

function fileWith(content) {
  const path = join(temporaryFolder(), "file");
  writeFileSync(path, content);
  return path;
}

describeGarden("the commands backup and restore", () => {
  let store, imports, identity, withKey, exports, moment, command, finishedId;

  const attempt = (...args) => landscape.attempt([...args, "--timeout=14m"], imports);
  const succeed = (...args) => landscape.succeed([...args, "--timeout=14m"], imports);
  const reportOf = async (...args) => JSON.parse((await succeed(...args, "--output=json")).stdout);
  const notes = async () => notesIn(await gardenOf(exports));
  const storeFiles = () =>
    readdirSync(store.files, { recursive: true }).map((name) => `${name} ${statSync(join(store.files, name)).mtimeMs}`);
  const leftOvers = async () =>
    (await Promise.all(["Job", "Secret"].map((kind) => runtime.list(kind, { namespace: "garden" }))))
      .flat()
      .map(({ metadata }) => metadata.name)
      .filter((name) => /etcd-(list|verify)-[0-9a-f]{8}$/.test(name));

  async function fail(expectedCode, message, ...args) {
    const { code, stdout, stderr } = await attempt(...args);
    expect(stderr + stdout).to.match(message);
    expect(code, stderr).to.equal(expectedCode);
    return stderr;
  }

  /** Waits until the store has all that was written so far. */
  async function shipped() {
    const now = Date.now();
    await inTime(async () => Date.parse((await reportOf("backup", "list")).latest.time) > now);
  }

  async function loseCluster() {
    await emptyNode();
    await store.createSecret();
  }

  before(async () => {
    store = await startObjectStore();
    await store.createSecret();
    identity = await generateX25519Identity();
    withKey = `--age-identity=${fileWith(identity)}`;
    const backup = { ...store.imports, schedule: QUIET_SCHEDULE, verifySchedule: QUIET_SCHEDULE };
    imports = { virtualGarden: { etcd: { backup } }, sealing: { recipients: [await identityToRecipient(identity)] } };
  });
  after(() => store.stop());

  it("finds nothing to restore in an empty store", async () => {
    await fail(3, /Nothing can be restored/, "backup", "list");
    await fail(1, /has no copy of the sealed exports/, "restore", "--to=latest", withKey);
    expect(await runtime.get("Secret", STATE)).to.equal(undefined);
  });

  it("takes a snapshot, leaves the state alone, and notes it in the history", async () => {
    const { sealedKeys } = (await landscape.succeed(reconcile, imports)).exports;
    const decrypter = new Decrypter();
    decrypter.addIdentity(identity);
    exports = load(await decrypter.decrypt(armor.decode(sealedKeys), "text"));
    const garden = await gardenOf(exports);
    await putNote(garden, "early");
    await garden.request("POST", PROJECTS, {
      apiVersion: "core.gardener.cloud/v1beta1",
      kind: "Project",
      metadata: { name: "dev" },
      spec: {},
    });

    const state = await runtime.get("Secret", STATE);
    const { result, snapshot } = await reportOf("backup", "now");
    expect([result, snapshot.sealed]).to.deep.equal(["backed up", true]);
    expect(readdirSync(store.files)).to.include(snapshot.name);
    expect(await runtime.get("Secret", STATE)).to.deep.equal(state);
    expect((await reportOf("history")).installations[0].runs[0]).to.include({ operation: "backup" });
  });

  it("lists and verifies side by side, while another run holds the Lease", async () => {
    const held = { holderIdentity: "a-repair", leaseDurationSeconds: 3600 };
    await runtime.patch("Lease", STATE, { spec: held });
    const [listing, ...verified] = await Promise.all([
      reportOf("backup", "list"),
      reportOf("backup", "verify"),
      reportOf("backup", "verify", withKey),
    ]);
    expect((await runtime.get("Lease", STATE)).spec).to.include(held);
    await runtime.patch("Lease", STATE, { spec: { holderIdentity: null } });

    expect(listing).to.include({ result: "listed", store: store.imports.remote, hasSealedExports: true });
    expect(verified.map(({ keys }) => keys)).to.deep.equal(["cluster", "store"]);
    for (const { counts } of verified) expect(counts).to.include({ projects: 1, shoots: 0, seeds: 0 });
    expect(await leftOvers()).to.deep.equal([]);
  });

  it("proves the keys that it is given, although the cluster has the right ones", async () => {
    const stale = structuredClone(exports);
    const { encryption } = stale.virtualGardenKeys.kubernetes;
    encryption.active = encryption.active.replace(/secret: \S+/, `secret: ${Buffer.alloc(32, 1).toString("base64")}`);
    await fail(
      1,
      /The encryption keys cannot read/,
      "backup",
      "verify",
      `--restore-from=${fileWith(JSON.stringify(stale))}`,
    );
    const stranger = `--age-identity=${fileWith(await generateX25519Identity())}`;
    await fail(2, /is not sealed to the given age identity/, "backup", "verify", stranger);
    const report = await reportOf("backup", "verify", `--restore-from=${fileWith(JSON.stringify(exports))}`);
    expect(report).to.include({ result: "verified", keys: "exports" });
  });

  it("makes status healthy again after a verification has failed", async () => {
    const { name } = (await reportOf("backup", "now")).snapshot;
    const damaged = readFileSync(join(store.files, name));
    damaged[damaged.length >> 1] ^= 1;
    writeFileSync(join(store.files, name), damaged);
    await fail(1, new RegExp(name), "backup", "verify");
    await fail(3, /etcd-verify/, "status");

    await succeed("backup", "now");
    expect((await succeed("backup", "verify")).stdout).to.include("0 Shoots, 0 Seeds, 1 Project");
    await succeed("status");
  });

  it("stops nothing without a confirmation, and has nothing to restore for latest", async () => {
    moment = new Date().toISOString();
    await putNote(await gardenOf(exports), "late");
    await shipped();
    const pods = await podIds(SERVERS);

    await fail(1, /There is nothing to restore/, "restore", "--to=latest");
    await fail(1, /is before the oldest point/, "restore", "--to=2020-01-01T00:00:00Z");
    const refusal = await fail(1, /lose all that was written after/, "restore", "--to", moment);
    command = /groundwork (restore .*)/.exec(refusal)[1].split(" ");

    await putNote(await gardenOf(exports), "later");
    const { code, stdout, stderr } = await attempt("restore", "--to", moment, "--dry-run", "--output=json");
    expect(code, stderr).to.equal(3);
    expect(JSON.parse(stdout).plan.confirmation).to.deep.equal({ code: command.at(-1), given: false });
    expect(await podIds(SERVERS)).to.deep.equal(pods);
  });

  it("finishes a killed restore with the same command, and lists while the garden is down", async () => {
    const run = landscape.start(command, imports);
    await inTime(() => run.exited || run.stderr.includes("info  Restore etcd\n"));
    run.signal("SIGKILL");
    expect((await run.done).signal, run.stderr).to.equal("SIGKILL");
    expect((await reportOf("backup", "list")).result).to.equal("listed");

    const { stdout } = await succeed(...command);
    expect(stdout).to.match(/^Restored revision \d+ of .* 1 Project\.$/m);
    expect(stdout).to.match(/To undo the restore, use --to \S+before-restore/);
    expect(await notes()).to.deep.equal(["early"]);
  });

  it("restores nothing for the old command, and refuses its code for another point", async () => {
    await putNote(await gardenOf(exports), "after");
    const { result, repeatCode, safetySnapshot } = await reportOf(...command);
    expect(result).to.equal("already restored");
    expect(repeatCode)
      .to.match(/^loss-/)
      .and.not.equal(command.at(-1));
    await fail(1, /needs a confirmation/, "restore", "--to", safetySnapshot, "--confirm", command.at(-1));
    expect(await notes()).to.deep.equal(["after", "early"]);
  });

  it("undoes the restore with the safety snapshot, from another folder", async () => {
    const { name } = (await reportOf("backup", "list")).snapshots.find((one) => one.name.includes("before-restore"));
    mkdirSync(join(store.files, "..", "rescue"));
    copyFileSync(join(store.files, name), join(store.files, "..", "rescue", name));
    const args = ["restore", "--to", name, "--from=store:bucket/rescue"];
    const [code] = /loss-\w+/.exec(await fail(1, /needs a confirmation/, ...args));
    expect(await reportOf(...args, "--confirm", code)).to.include({ result: "restored", snapshot: name });
    expect(await notes()).to.deep.equal(["early", "late", "later"]);
    await fail(1, /needs a confirmation/, ...command);
  });

  it("verifies from a spare cluster with the age key alone, and writes nothing to the store", async () => {
    await putNote(await gardenOf(exports), "last");
    await shipped();
    [finishedId] = (await storedGarden()).etcd.restores;
    await loseCluster();
    const before = storeFiles();
    await fail(1, /This cluster has no keys/, "backup", "verify");
    expect((await succeed("backup", "verify", withKey)).stdout).to.include("with your age key");
    expect(storeFiles()).to.deep.equal(before);
    expect((await runtime.list("Secret", { namespace: "garden" })).map(({ metadata }) => metadata.name)).to.deep.equal([
      "store",
    ]);
  });

  it("brings the garden back in an empty cluster, once, although the imports still hold a finished restore", async () => {
    imports.virtualGarden.etcd.restore = { id: "never-made", until: moment };
    await fail(1, /The imports ask for another restore/, "restore", "--to=latest", withKey);
    imports.virtualGarden.etcd.restore.id = finishedId;
    const run = await succeed("restore", "--to=latest", withKey);
    expect(run.stdout)
      .to.match(/^Restored revision/m)
      .and.include("What you must still do");
    expect(run.exports).to.have.property("sealedKeys");
    expect(await notes()).to.deep.equal(["early", "last", "late", "later"]);

    await putNote(await gardenOf(exports), "new");
    const pods = await podIds(SERVERS);
    expect((await succeed("restore", "--to=latest", withKey)).stdout).to.include("This run has restored nothing");
    expect(await podIds(SERVERS)).to.deep.equal(pods);
    expect(await notes()).to.include("new");
  });
});
