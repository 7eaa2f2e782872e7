import { expect } from "chai";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { recordWrites, runtime } from "../bed/index.ts";
import { editState } from "../cluster/mishaps.ts";
import { inTime, livePods, reconcile } from "../node/scenario.ts";
import { backedUpTo } from "../node/virtual-garden/backups.ts";
import { describeGarden, gardenOf, landscape, putNote } from "../node/virtual-garden/landscape.ts";
import { startObjectStore, STORE_KEY } from "../node/virtual-garden/object-store.ts";
import { filesIn, leftovers, runScheduledVerification } from "../node/virtual-garden/store.ts";

const inGarden = (name) => ({ name, namespace: "garden" });
const SHIPPER = "garden/virtual-garden-etcd-shipper";

describeGarden("continuous backup to a store with a private CA", () => {
  let store, exports;
  const workloadIdentity = { serviceAccountName: "backups", audience: "store.example" };
  const imports = (backup, more) => {
    const all = backedUpTo(store, { backup: { workloadIdentity, ...backup } });
    return { virtualGarden: { ...all.virtualGarden, ...more } };
  };
  const off = { sealed: false, continuous: false, verifySchedule: false };
  const sealedSnapshots = () => filesIn(store).filter((name) => name.endsWith(".db.gz.age"));
  const statusShows = (pattern, code, given = imports()) =>
    inTime(async () => {
      const run = await landscape.attempt("status", given);
      expect([run.code, pattern.test(run.stdout)], run.stdout).to.deep.equal([code, true]);
      return run;
    });

  async function expectShipped(name) {
    const { metadata } = await putNote(await gardenOf(exports), name);
    const revisions = () => filesIn(store).map((file) => Number(/^chains\/.*\/\d+-(\d+)-/.exec(file)?.[1] ?? 0));
    await inTime(() => Math.max(...revisions()) >= Number(metadata.resourceVersion));
  }

  before(async () => {
    store = await startObjectStore({ privateCa: true });
    await runtime.create({ apiVersion: "v1", kind: "ServiceAccount", metadata: inGarden("backups") });
  });
  after(() => store.stop());

  it("ends the wait for a pod that no node takes with the cause, and stores nothing", async () => {
    const { code, stderr } = await landscape.attempt(reconcile, imports({}, { nodeSelector: { pool: "absent" } }));
    expect(code, stderr).to.equal(1);
    expect(stderr).to.include("cannot be listed").and.include("node affinity/selector");
    expect(await leftovers()).to.deep.equal([]);
    expect(await runtime.get("Secret", "garden/groundwork-gardener")).to.equal(undefined);
  });

  it("fails on a server that it does not trust, and lets its Job pass a policy deny-all", async () => {
    const spec = { podSelector: {}, policyTypes: ["Ingress", "Egress"] };
    await runtime.create({
      apiVersion: "networking.k8s.io/v1",
      kind: "NetworkPolicy",
      metadata: inGarden("deny-all"),
      spec,
    });
    const writes = await recordWrites();
    const { code, stderr } = await landscape.attempt(reconcile, imports({ certificateAuthority: undefined }));
    expect(code, stderr).to.equal(1);
    expect(stderr).to.include("unknown authority");
    const created = (await writes()).filter(({ verb, name }) => verb === "create" && name?.endsWith("agent-list"));
    expect(created.map(({ resource }) => resource)).to.deep.equal(["jobs", "networkpolicies", "secrets"]);
    expect(await leftovers()).to.deep.equal([]);
    await runtime.delete("NetworkPolicy", "garden/deny-all");
  });

  it("shows neither the store's key nor the agent's text in plan and render", async () => {
    for (const command of ["plan", "render"]) {
      const { stdout, stderr } = await landscape.attempt(command, imports());
      expect(stdout, stderr).to.include("virtual-garden-etcd-shipper");
      expect(stdout + stderr)
        .to.not.include(STORE_KEY)
        .and.not.include(btoa(STORE_KEY))
        .and.not.match(/\S{5000}/);
    }
  });

  it("takes a key file, and deletes the Job that a killed run has left", async () => {
    const asFile = {
      certificateAuthority: undefined,
      credentialFiles: { RCLONE_CA_CERT: store.imports.certificateAuthority },
    };
    const env = { GROUNDWORK_LEASE_SECONDS: "2" };
    const killed = landscape.start(reconcile, imports({ ...off, ...asFile }), { env });
    await inTime(async () => (await leftovers()).length > 1);
    killed.signal("SIGKILL");
    await killed.done;
    ({ exports } = await landscape.succeed(reconcile, imports({ ...off, ...asFile })));
    expect(await leftovers()).to.deep.equal([]);
    expect(filesIn(store)).to.include("latest.db");
  });

  it("seals an existing garden's backups only once exports hold the new key", async () => {
    await editState("garden/groundwork-gardener", (state) => delete state.virtualGarden.etcd.backupKeys);
    const sealed = imports({ ...off, sealed: true });
    await landscape.succeed([...reconcile, "--exports-without-keys"], sealed);
    const exporting = await landscape.succeed(reconcile, sealed);
    expect(exporting.exports.pending.join()).to.include("Seal the backups");
    expect(sealedSnapshots()).to.deep.equal([]);
    ({ exports } = await landscape.succeed(reconcile, imports({ continuous: true })));
    expect(exports.pending).to.deep.equal([]);
    expect(exports.virtualGardenKeys.etcd.backupKeys[0].identity).to.equal(
      exporting.exports.virtualGardenKeys.etcd.backupKeys[0].identity,
    );
    expect(sealedSnapshots()).to.not.be.empty;
  });

  it("goes on when the imports no longer mention it, in a pod without a token for the Kubernetes API", async () => {
    expect((await landscape.succeed("status", imports())).stdout).to.include("behind etcd");
    await expectShipped("first");
    const [{ spec }] = await livePods("garden", "component=etcd-shipper");
    const tokens = spec.volumes
      .flatMap(({ projected }) => projected?.sources ?? [])
      .flatMap((one) => one.serviceAccountToken ?? []);
    expect([spec.serviceAccountName, tokens.map(({ audience }) => audience)]).to.deep.equal([
      "backups",
      ["store.example"],
    ]);
  });

  it("keeps the old settings while new ones fail", async () => {
    const credentials = { ...store.withCredentials.credentials, RCLONE_CONFIG_STORE_SECRET_ACCESS_KEY: "wrong-key" };
    const { code, stderr } = await landscape.attempt(reconcile, imports({ credentials }));
    expect(code, stderr).to.equal(1);
    expect(stderr).to.include("The backup has failed").and.not.include("wrong-key");
    await expectShipped("second");
    await landscape.succeed(reconcile, imports());
    await landscape.succeed("status", imports());
  });

  it("names the gap once someone has emptied the store", async () => {
    for (const name of readdirSync(store.files)) rmSync(join(store.files, name), { recursive: true });
    const { stderr } = await statusShows(/cannot be restored/, 0);
    expect(stderr).to.include("cannot be restored");
    expect(await runScheduledVerification()).to.equal("succeeded");
  });

  it("holds up no rotation while the store is down, reports the lag, and follows the new CA", async () => {
    const rotated = imports({}, { rotation: { etcdCA: { id: "1" } } });
    await store.stop();
    await putNote(await gardenOf(exports), "unshipped");
    await statusShows(/the store is \d+ s behind etcd.*should be at most/, 3);
    const run = await landscape.succeed(["reconcile", "--timeout=28m"], rotated);
    expect(run.stderr).to.include("The shipper does not store etcd's changes");
    expect(run.exports.pending).to.deep.equal([]);
    expect(run.exports.etcdCaPem).to.not.include(exports.etcdCaPem);
    exports = run.exports;
    expect((await landscape.attempt("diagnose", rotated)).code).to.equal(3);

    await store.start();
    await expectShipped("third");
    await statusShows(/the store is \d+ s behind etcd/, 0, rotated);
  });

  it("ends when the imports say so, and delete leaves no key or credential but the state's", async () => {
    await landscape.succeed(reconcile, imports({ continuous: false }));
    expect(await runtime.get("Deployment", SHIPPER)).to.equal(undefined);
    await landscape.succeed("delete", imports());
    await inTime(async () => {
      const lists = ["Job", "CronJob", "Secret", "Pod"].map((kind) => runtime.list(kind, { namespace: "garden" }));
      const names = (await Promise.all(lists)).flat().map(({ metadata }) => metadata.name);
      return expect(names.filter((name) => /backup|verify|shipper|agent/.test(name))).to.deep.equal([]);
    });
  });
});
