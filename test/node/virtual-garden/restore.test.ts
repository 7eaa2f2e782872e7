import { expect } from "chai";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { controllerDeployment, project } from "../../bed/gardener/landscape.ts";
import { runtime, writesDuring } from "../../bed/index.ts";
import { inTime, reconcile } from "../scenario.ts";
import { backedUpTo, backupScenarios } from "./backups.ts";
import { describeGarden, gardenOf, landscape, notesIn, putNote } from "./landscape.ts";
import { startObjectStore } from "./object-store.ts";
import { failWithNothingStopped, foldersOn, keyOf, loseCluster, shipped, writeSteadily } from "./restores.ts";
import { contentsOfStore, forgetRestores } from "./store.ts";

const DEPLOYMENTS = "/apis/core.gardener.cloud/v1/controllerdeployments";
const PROJECTS = "/apis/core.gardener.cloud/v1beta1/projects";
const DELETABLE = { annotations: { "confirmation.gardener.cloud/deletion": "true" } };

/** Goes on with the garden that the scenarios of backups leave. */
function restoreScenarios(shared) {
  let store, exports, garden, firstKey, beforeTheMistake, answered;
  const withEtcd = (etcd, more) => backedUpTo(store, etcd, more);
  const rotated = { encryptionKeyRotation: { id: "1" } };
  const inNewCluster = () => withEtcd({ restore: { id: "2", until: "latest" } }, { ...rotated, restoreFrom: exports });

  async function expectGardenersObjects() {
    const { items } = await inTime(() => garden.request("GET", DEPLOYMENTS));
    expect(items.map(({ helm }) => helm.values)).to.deep.equal([controllerDeployment.helm.values]);
    const projects = await garden.request("GET", PROJECTS);
    expect(projects.items.map(({ metadata }) => [metadata.name, metadata.deletionTimestamp])).to.deep.equal([
      ["dev", undefined],
    ]);
  }

  before(async () => {
    ({ store, exports } = shared);
    garden = await gardenOf(exports);
    await garden.request("POST", DEPLOYMENTS, controllerDeployment);
    await inTime(() =>
      garden.request("POST", PROJECTS, { ...project, metadata: { ...project.metadata, ...DELETABLE } }),
    );
    await shipped(store, await putNote(garden, "early"));
    firstKey = await keyOf(exports, "early");
    beforeTheMistake = new Date().toISOString();
    await garden.request("DELETE", `${PROJECTS}/dev`);
    await putNote(garden, "late");
  });

  it("stops nothing for a damaged snapshot, and leaves nothing behind", async () => {
    const damaged = readFileSync(
      join(
        store.files,
        readdirSync(store.files).find((name) => name.endsWith(".db.gz.age")),
      ),
    );
    damaged[damaged.length >> 1] ^= 1;
    const file = join(store.files, "damaged.db.gz.age");
    writeFileSync(file, damaged);
    const log = await failWithNothingStopped(withEtcd({ restore: { id: "1", snapshot: "damaged.db.gz.age" } }));
    rmSync(file);
    expect(log).to.match(/damaged\.db\.gz\.age.* damaged/);
    expect(await foldersOn(0)).to.deep.equal(["new.etcd"]);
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

  it("brings a Project back from before its deletion and the rotation, and encrypts on with the new key", async () => {
    const newKey = await keyOf(exports, "early");
    const run = await landscape.succeed(
      reconcile,
      withEtcd({ restore: { id: "1", until: beforeTheMistake } }, rotated),
    );
    ({ exports } = run);
    expect(await notesIn(garden)).to.deep.equal(["early", "planted"]);
    await expectGardenersObjects();
    await putNote(garden, "restored");
    expect([await keyOf(exports, "early"), await keyOf(exports, "restored")]).to.deep.equal([firstKey, newKey]);

    const { safetySnapshot, reached } = exports.virtualGardenKeys.etcd.lastRestore;
    expect(readdirSync(store.files)).to.include(safetySnapshot);
    expect(run.stderr).to.include(safetySnapshot).and.include(`(revision ${reached.revision})`);
    expect(await foldersOn(0)).to.deep.equal(["former", "new.etcd"]);
  });

  it("refuses the usual command in a new runtime cluster each time, and stores nothing", async () => {
    const notes = await writeSteadily(garden, 20);
    answered = notes.filter(({ at }) => at <= Date.now() - 10_000).map(({ name }) => name);
    await loseCluster(store);
    const before = contentsOfStore(store);
    for (const more of [{ identity: exports.gardenerIdentity }, {}]) {
      const refused = await landscape.attempt(reconcile, withEtcd({}, more));
      expect(refused.code, refused.stderr).to.equal(1);
      expect(refused.stderr).to.include("belongs to another installation").and.include("groundwork restore");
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

  it("brings back there every write that was answered 10 s before the loss, once", async () => {
    const restored = await landscape.succeed(reconcile, inNewCluster());
    expect(restored.exports.gardenerIdentity).to.equal(exports.gardenerIdentity);
    garden = await gardenOf(exports);
    expect(answered).to.not.be.empty;
    expect(await notesIn(garden))
      .to.include.members(["early", "restored", ...answered])
      .and.not.include("late");
    await expectGardenersObjects();
    const writes = await writesDuring(async () => {
      expect((await landscape.succeed(reconcile, inNewCluster())).exports).to.deep.equal(restored.exports);
    });
    expect(writes).to.deep.equal([]);
  });

  it("knows of that restore from etcd's data alone", async () => {
    await forgetRestores();
    const { stdout } = await landscape.attempt("plan", inNewCluster());
    expect(stdout).to.include("Note which restores are done").and.not.include("Prepare the latest data");
  });
}

describeGarden("a garden that Groundwork deploys", () => {
  const shared = {};
  before(async () => (shared.store = await startObjectStore()));
  after(() => shared.store.stop());

  describe("with its backups", () => backupScenarios(shared));
  describe("with its restores", () => restoreScenarios(shared));
});
