// Drives a release through the life of a garden that it deploys on the node, and freezes it on the way.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { runtime, temporaryFolder } from "../../bed/index.ts";
import { claimOf, emptyNode } from "../../node/virtual-garden/landscape.ts";
import { nodePrograms } from "../../node/virtual-garden/programs.ts";
import { Archive } from "../deployed/archive.ts";
import { folderOf, onThisNode } from "../deployed/node.ts";
import { historyOf } from "./history.ts";
import { isDerived, objectsIn, portable, uidsOf } from "./snapshot.ts";

const RECONCILE = ["reconcile", "--timeout=40m"];
const preload = JSON.stringify(fileURLToPath(new URL("kill-before.cjs", import.meta.url)));

const etcdRuns = async () => (await runtime.get("StatefulSet", "garden/virtual-garden-etcd-main")) !== undefined;

/**
 * The server's certificate does not name the pod's address, so it is not verified. Only this node's own etcd can answer
 * at that address.
 */
async function etcdctl(...args) {
  const folder = temporaryFolder();
  const files = await runtime.secretData("garden/virtual-garden-etcd-client");
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const { status } = await runtime.get("Pod", "garden/virtual-garden-etcd-main-0");
  const tls = ["--cert=tls.crt", "--key=tls.key", "--insecure-skip-tls-verify", "--insecure-transport=false"];
  const flags = [`--endpoints=https://${status.podIP}:2379`, "--dial-timeout=60s", "--command-timeout=120s", ...tls];
  return execFileSync(join(nodePrograms, "etcdctl"), [...flags, ...args], {
    cwd: folder,
    encoding: "utf8",
    stdio: "pipe",
  });
}

/** Drops etcd's past revisions, which would make the fixture large. */
export async function shrinkEtcd() {
  const { header } = JSON.parse(await etcdctl("get", "none", "--write-out=json"));
  await etcdctl("compact", "--physical", String(header.revision));
  await etcdctl("defrag");
}

async function etcdDatabase() {
  const claim = await runtime.get("PersistentVolumeClaim", claimOf(0));
  if (!claim) return undefined;
  if (!(await etcdRuns())) return readFileSync(join(await folderOf(claim), "new.etcd", "member", "snap", "db"));
  const file = join(temporaryFolder(), "snapshot.db");
  await shrinkEtcd();
  await etcdctl("snapshot", "save", file);
  return readFileSync(file);
}

export class DeployedRecorder {
  archive = new Archive();
  #command;
  #store;
  #empty;
  #exportsFile;
  /** The frozen moments whose following runs are still being recorded. */
  #open = [];

  constructor(command, store) {
    this.#command = command;
    this.#store = store;
  }

  /** Empties the cluster. The backup store and the exports file stay. */
  async begin() {
    await emptyNode();
    this.#empty = uidsOf([await objectsIn(runtime)]);
    await this.#store.createSecret();
  }

  /** Runs the release, and records the run as following each open moment. Returns the exports. */
  async reconcile(input) {
    const { code, stderr, exports, exportsText } = await this.#command.run(RECONCILE, onThisNode(input));
    if (code !== 0) throw new Error(`reconcile ended with ${code}:\n${stderr}`);
    this.#exportsFile = this.archive.add(exportsText);
    for (const { runs } of this.#open) runs.push({ input, exportsFile: this.#exportsFile });
    return exports;
  }

  /** Kills a reconcile just before the `count`th write that matches. */
  async kill(input, pattern, count = 1) {
    const env = { NODE_OPTIONS: `--require ${preload}`, KILL_BEFORE: pattern.source, KILL_COUNT: String(count) };
    const { code, stderr } = await this.#command.run(RECONCILE, { ...onThisNode(input), env });
    if (code !== null) throw new Error(`The run ended with ${code} before it could be killed:\n${stderr}`);
  }

  /** Jobs are left out, since they would run again. Services keep their addresses, which etcd's data names. */
  async freeze(name, input) {
    console.log(`${new Date().toISOString()} Freezing ${name}`);
    const history = await historyOf(this.#command, onThisNode(input));
    const objects = (await objectsIn(runtime))
      .filter((live) => !this.#empty.has(live.metadata.uid) && !isDerived(live) && live.kind !== "Job")
      .map((live) => portable(live, { keepAddress: true }));
    const database = await etcdDatabase();
    const { files } = this.#store;
    const store = readdirSync(files).map((file) => [file, this.archive.add(readFileSync(join(files, file)))]);
    this.archive.moments[name] = {
      objects,
      database: database && this.archive.add(database),
      store: Object.fromEntries(store),
      exportsFile: this.#exportsFile,
      history,
      runs: [],
    };
    this.#open.push(this.archive.moments[name]);
  }

  /** Ends the recording of the open moments. At this point the garden holds the given notes. */
  conclude(notes) {
    for (const moment of this.#open.splice(0)) moment.notes = notes;
  }
}
