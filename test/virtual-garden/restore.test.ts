import { expect } from "chai";
import { copyFileSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { runtime, writesDuring } from "../bed/index.ts";
import { merged } from "../bed/merged.ts";
import { inTime, livePods, reconcile } from "../node/scenario.ts";
import {
  claimOf,
  describeGarden,
  gardenOf,
  landscape,
  listSeeds,
  notesIn,
  putNote,
  QUIET_SCHEDULE,
} from "../node/virtual-garden/landscape.ts";
import { startObjectStore } from "../node/virtual-garden/object-store.ts";
import {
  codeIn,
  failWithNothingStopped,
  foldersOn,
  freezeStore,
  keyOf,
  loseCluster,
  restoreJobs,
  shipped,
} from "../node/virtual-garden/restores.ts";
import { contentsOfStore } from "../node/virtual-garden/store.ts";

const hasPod = async (job) => (await livePods("garden", `job-name=virtual-garden-etcd-restore-${job}`)).length > 0;

async function schedulersRepository() {
  const { spec } = await runtime.get("Deployment", "garden/gardener-scheduler");
  return spec.template.spec.containers[0].image.replace(/:[^:]+$/, "");
}

describeGarden("restores of an etcd of one member", () => {
  let store, first, exports, garden;
  let more = {};
  const withEtcd = (etcd, others) =>
    merged(
      { virtualGarden: { etcd: { backup: { ...store.imports, schedule: QUIET_SCHEDULE }, ...etcd } } },
      { ...more, ...others },
    );
  const early = (id) => ({ restore: { id, snapshot: "early.db.gz.age" } });

  before(async () => {
    store = await startObjectStore();
    await store.createSecret();
    ({ exports: first } = await landscape.succeed(reconcile, withEtcd()));
    exports = first;
    garden = await gardenOf(exports);
    await putNote(garden, "early");
    const before = readdirSync(store.files);
    await landscape.succeed(["backup", "now"], withEtcd());
    const taken = readdirSync(store.files).find((name) => name.endsWith(".db.gz.age") && !before.includes(name));
    copyFileSync(join(store.files, taken), join(store.files, "early.db.gz.age"));
    await putNote(garden, "late");
  });
  after(() => store.stop());

  it("leaves nothing of a request that is withdrawn after a kill", async () => {
    const run = landscape.start(reconcile, withEtcd(early("1")));
    await inTime(() => hasPod("prepare"));
    run.signal("SIGKILL");
    await run.done;
    expect(await foldersOn(0)).to.include("pending");

    expect((await landscape.succeed(reconcile, withEtcd())).exports).to.deep.equal(first);
    expect(await foldersOn(0)).to.deep.equal(["new.etcd"]);
    expect(await restoreJobs()).to.deep.equal([]);
    expect(await notesIn(garden)).to.deep.equal(["early", "late"]);
    expect(await writesDuring(() => landscape.succeed(reconcile, withEtcd()))).to.deep.equal([]);
  });

  it("stops nothing if the run would also bring an image that cannot be pulled", async () => {
    const registryOverrides = { [await schedulersRepository()]: "registry.example.test/absent" };
    const log = await failWithNothingStopped(withEtcd(early("1"), { registryOverrides }));
    expect(log).to.match(/The image registry\.example\.test\/absent\S* cannot be pulled/);
  });

  it("comes up right from before a finished rotation of keys and CAs, although it can take no snapshot first", async () => {
    const rotation = { frontProxyCA: { id: "1" }, etcdCA: { id: "1" } };
    more = { encryptionKeyRotation: { id: "1" }, certificateRotation: { id: "1" }, virtualGarden: { rotation } };
    for (const pending of [2, 0]) {
      ({ exports } = await landscape.succeed(["reconcile", "--timeout=28m"], withEtcd()));
      expect(exports.pending).to.have.length(pending);
    }
    const newKey = await keyOf(exports, "early");

    const mark = join(
      store.files,
      readdirSync(store.files).find((name) => name.startsWith("groundwork-owner-")),
    );
    const run = landscape.start(reconcile, withEtcd(early("1")));
    await inTime(() => hasPod("prepare"));
    renameSync(mark, `${mark}-another`);
    await inTime(() => run.exited || run.stderr.includes("Stop etcd's clients"));
    renameSync(`${mark}-another`, mark);
    const restored = await run.done;
    expect(restored.code, restored.stderr).to.equal(0);
    expect(restored.stderr).to.include("No snapshot of the present data could be taken");

    expect(await notesIn(garden)).to.deep.equal(["early"]);
    expect(await listSeeds(garden)).to.deep.equal([]);
    await putNote(garden, "restored");
    expect(await keyOf(exports, "restored")).to.equal(newKey);
    const writerOf = (text) => /name: (key\d+)/.exec(text.gardenerAPIServerEncryptionConfiguration)[1];
    expect(writerOf(restored.exports)).to.equal(writerOf(exports)).and.not.equal(writerOf(first));
    const { data } = await garden.get("ConfigMap", "kube-system/extension-apiserver-authentication");
    expect(data["requestheader-client-ca-file"]).to.equal(exports.virtualGardenKeys.chains.frontProxyCA.current.ca.crt);
    ({ exports } = restored);
    await landscape.succeed("status", withEtcd());
  });

  it("replaces the only claim, which is being deleted, after a confirmation", async () => {
    await runtime.delete("PersistentVolumeClaim", claimOf(0));
    const imports = withEtcd({ restore: { id: "2", until: "latest" } });
    const { code, stderr } = await landscape.attempt(reconcile, imports);
    expect(code, stderr).to.equal(1);
    expect(stderr).to.include("is being deleted");
    await putNote(garden, "last");
    ({ exports } = await landscape.succeed([...reconcile, "--confirm", codeIn(stderr)], imports));
    expect(await notesIn(garden)).to.deep.equal(["early", "last", "restored"]);
  });

  describe("in a new cluster", () => {
    let writeOn;
    const latest = (restoreFrom, id = "3") => withEtcd({ restore: { id, until: "latest" } }, { restoreFrom });

    before(async () => {
      const earlier = await freezeStore(store);
      await shipped(store, await putNote(garden, "later"));
      writeOn = await freezeStore(store);
      await loseCluster(store);
      earlier();
    });

    // The later files of the lost cluster stand in for an original garden that is still alive.
    it("does not become a second owner of a store that still advances", async () => {
      const failing = failWithNothingStopped(latest(exports));
      await inTime(() => hasPod("prepare"));
      writeOn();
      const before = contentsOfStore(store);
      expect(await failing)
        .to.include("Another garden with these keys still writes")
        .and.include("--confirm loss-");
      expect(contentsOfStore(store)).to.deep.equal(before);
      expect(await runtime.get("PersistentVolumeClaim", claimOf(0))).to.equal(undefined);
    });

    it("does not repeat an id that another cluster has finished", async () => {
      const unaware = structuredClone(exports);
      unaware.virtualGardenKeys.etcd.restores = [];
      await loseCluster(store);
      const { code, stderr } = await landscape.attempt(reconcile, latest(unaware, "2"));
      expect(code, stderr).to.equal(1);
      expect(stderr).to.include("has had the restore 2 already");
    });

    it("fails with exports from before the rotation, and goes through with the last ones", async () => {
      expect(await failWithNothingStopped(latest(first))).to.match(/key\d+/);
      await loseCluster(store);
      await landscape.succeed(reconcile, latest(exports));
      expect(await notesIn(await gardenOf(exports))).to.include.members(["early", "last", "restored"]);
    });
  });
});
