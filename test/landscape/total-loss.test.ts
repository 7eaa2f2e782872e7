import { expect } from "chai";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { load } from "js-yaml";
import { groundwork, runtime, succeed, temporaryFolder, writesDuring } from "../bed/index.ts";
import { logOf } from "../node/bed/index.ts";
import { inTime, livePods } from "../node/scenario.ts";
import { gardenOf, notesIn, putNote, QUIET_SCHEDULE } from "../node/virtual-garden/landscape.ts";
import { startObjectStore, STORE_KEY } from "../node/virtual-garden/object-store.ts";
import { nodePrograms } from "../node/virtual-garden/programs.ts";
import { copyOfExample, describeLandscape, flagsFor, SEED, shoot, SHOOTS, VARIABLES } from "./example.ts";

const MOST_LOST_MS = 10_000;
const CONTROL_PLANE = "shoot--dev--one";
const SHOOT_STATES = SHOOTS.replace(/shoots$/, "shootstates");
const EXPORTS = "exports.sealed.yaml";
const MERGE = { "content-type": "application/merge-patch+json" };
const env = { ...VARIABLES, STORE_KEY };

const text = (program, ...args) => execFileSync(program, args, { encoding: "utf8", stdio: "pipe" }).trim();
const git = (folder, ...args) =>
  text("git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.test", ...args);

function overlayFor({ withCredentials: { remote, credentials: all } }, recipient) {
  const credentials = { ...all, RCLONE_CONFIG_STORE_SECRET_ACCESS_KEY: { fromEnv: "STORE_KEY" } };
  const backup = { persistentVolumeClaim: null, remote, credentials, schedule: QUIET_SCHEDULE };
  return { sealing: { recipients: [recipient] }, virtualGarden: { etcd: { backup } } };
}

/** Writes a Secret four times a second. Gives a function that stops, and gives when each write was answered. */
function startWriting(garden) {
  const answered = new Map();
  let running = true;
  void (async () => {
    for (let count = 0; running; await sleep(250)) {
      const name = `steady-${count++}`;
      await putNote(garden, name).then(
        () => answered.set(name, Date.now()),
        () => {},
      );
    }
  })();
  return () => {
    running = false;
    return answered;
  };
}

/** Nothing here can build a Shoot, so this writes what a gardenlet leaves in the garden for a running one. */
async function addRunningShoot(garden) {
  const { metadata } = await garden.request("POST", SHOOTS, { ...shoot, spec: { ...shoot.spec, seedName: "first" } });
  await inTime(async () => (await garden.request("GET", `${SHOOTS}/one`)).status.lastOperation);
  await garden.request("POST", SHOOT_STATES, {
    metadata: { name: "one" },
    spec: { gardener: [{ name: "ca", type: "secret", data: { data: { "ca.key": "a2V5" } } }] },
  });
  const lastOperation = { type: "Reconcile", state: "Succeeded", progress: 100, description: "done" };
  await garden.statusAt(`${SHOOTS}/one`, {
    seedName: "first",
    technicalID: CONTROL_PLANE,
    uid: metadata.uid,
    lastOperation: { ...lastOperation, lastUpdateTime: metadata.creationTimestamp },
  });
}

describeLandscape("the total loss of the example landscape", (replaceNode) => {
  const keyFile = join(temporaryFolder(), "key.txt");
  const repository = temporaryFolder();
  let store, folder, oldExports, beforeSeed, seedUid, mustSurvive, restored, garden;

  const withFlags = (...args) => [...args, ...flagsFor(folder)];
  const writing = (...args) => withFlags(...args, `--exports=${join(folder, EXPORTS)}`);
  const restoreTo = (target, ...more) => writing("restore", `--to=${target}`, `--age-identity=${keyFile}`, ...more);

  async function expectReadySeed() {
    const { metadata, status } = await garden.request("GET", SEED);
    const [pod] = await livePods("garden", "role=gardenlet");
    expect(status.gardener.name).to.equal(pod.metadata.name);
    expect(status.lastOperation.state).to.equal("Succeeded");
    expect(status.conditions.filter((one) => one.status !== "True")).to.deep.equal([]);
    return metadata.uid;
  }

  before(async () => {
    store = await startObjectStore();
    text(join(nodePrograms, "age-keygen"), "-o", keyFile);
    git(repository, "init", "--bare", "--initial-branch=main");
  });
  after(() => store.stop());

  it("installs from a repository, with no private key, and commits the exports", async () => {
    // The emptied node keeps the UID of kube-system, so only this makes it another cluster afterwards.
    const data = { "cluster-identity": "the-first-cluster", origin: "seed" };
    const metadata = { namespace: "kube-system", name: "cluster-identity" };
    await runtime.create({ apiVersion: "v1", kind: "ConfigMap", metadata, data });

    folder = copyOfExample({ overlay: overlayFor(store, text(join(nodePrograms, "age-keygen"), "-y", keyFile)) });
    await succeed(writing("reconcile", "--only=control-plane"), { env });
    await sleep(MOST_LOST_MS);
    beforeSeed = new Date().toISOString();
    await succeed(writing("reconcile"), { env });
    git(folder, "init", "--initial-branch=main");
    git(folder, "add", "--all");
    git(folder, "commit", "--message=Install the landscape");
    git(folder, "push", repository, "main");

    const input = load(readFileSync(join(folder, EXPORTS), "utf8")).sealedKeys;
    oldExports = load(execFileSync(join(nodePrograms, "age"), ["--decrypt", "-i", keyFile], { input }).toString());
    garden = await gardenOf(oldExports);
    seedUid = await expectReadySeed();
  });

  it("loses the cluster and every local file under steady writes", async () => {
    await addRunningShoot(garden);
    const stopWriting = startWriting(garden);
    await sleep(3 * MOST_LOST_MS);
    const lostAt = Date.now();
    await replaceNode();
    mustSurvive = [...stopWriting()].flatMap(([name, at]) => (at <= lostAt - MOST_LOST_MS ? name : []));
    rmSync(folder, { recursive: true });
    expect(mustSurvive.length).to.be.above(10);
    expect(await runtime.list("Pod", { namespace: "garden" })).to.deep.equal([]);
  });

  it("comes back by one command, from a clone, the store's credentials and the age key", async () => {
    folder = temporaryFolder();
    git(folder, "clone", repository, ".");
    restored = await succeed(restoreTo("latest"), { env });
    console.log(`${restored.stderr}${restored.stdout}`.replace(/^/gm, "      "));
  });

  it("has every write that was answered 10 s before the loss, and accepts the old kubeconfig", async () => {
    garden = await gardenOf(oldExports);
    expect(await notesIn(garden)).to.include.members(mustSurvive);
  });

  it("has its contents, and the same Seed, ready and with its extension", async () => {
    expect((await garden.get("Project", "dev")).status.phase).to.equal("Ready");
    expect(await garden.get("CloudProfile", "aws")).to.not.equal(undefined);
    expect(await expectReadySeed()).to.equal(seedUid);
    expect(await runtime.list("ConfigMap", { fieldSelector: "metadata.name=note" })).to.have.length(1);
  });

  it("names the Shoot that has lost its control plane, and neither rebuilds it nor overwrites its keys", async () => {
    expect(restored.stderr).to.include("these Shoots have lost their control planes: garden-dev/one");
    const annotations = { "shoot.gardener.cloud/ignore": null, "gardener.cloud/operation": "reconcile" };
    await garden.request("PATCH", `${SHOOTS}/one`, { metadata: { annotations } }, MERGE);
    const { lastOperation } = (await garden.request("GET", `${SHOOTS}/one`)).status;
    const [pod] = await livePods("garden", "role=gardenlet");
    await inTime(async () => (await logOf(pod)).includes("blocked by Seed emergency switch"));
    expect((await garden.request("GET", `${SHOOTS}/one`)).status.lastOperation).to.deep.equal(lastOperation);
    expect(await runtime.get("Namespace", CONTROL_PLANE)).to.equal(undefined);
    expect((await garden.request("GET", `${SHOOT_STATES}/one`)).spec.gardener).to.have.length(1);
  });

  it("restores nothing when the command is repeated", async () => {
    await putNote(garden, "afterwards");
    // The first run had no CRD for the autoscalers yet.
    await succeed(restoreTo("latest"), { env });
    expect(await notesIn(garden)).to.include("afterwards");
    expect(await writesDuring(() => succeed(writing("reconcile"), { env }))).to.deep.equal([]);
  });

  it("has put no object's name into the store in the open", () => {
    const paths = readdirSync(store.files, { recursive: true }).map((name) => join(store.files, name));
    const files = paths.filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
    expect(files.length).to.be.above(5);
    expect(files.filter((path) => readFileSync(path).includes("steady-"))).to.deep.equal([]);
  });

  it("gets its contents and a ready Seed again after a restore to before they were added", async () => {
    const asked = await groundwork(restoreTo(beforeSeed), { env });
    const [code] = /loss-[0-9a-f]+/.exec(asked.stderr + asked.stdout) ?? expect.fail(asked.stderr);
    const { stderr } = await succeed(restoreTo(beforeSeed, `--confirm=${code}`), { env });
    garden = await gardenOf(oldExports);
    expect(await notesIn(garden)).to.deep.equal([]);
    expect((await garden.get("Project", "dev")).status.phase).to.equal("Ready");
    expect(await expectReadySeed()).to.not.equal(seedUid);
    expect(stderr).to.include("no ControllerInstallation in the garden: provider-aws-");
  });
});
