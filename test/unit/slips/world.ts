// All that exists in one sequence: three clusters, their volumes, the backup stores, the exports files and the repository.
import { SECRET_FILES } from "../../../src/backup-agent/index.ts";
import { SEALED_EXPORTS } from "../../../src/components/gardener/common/names.ts";
import { ENCRYPTION_CONFIG } from "../../../src/components/gardener/control-plane/names.ts";
import { BOOTSTRAP, RESTORING_MARK } from "../../../src/components/gardener/etcd/names.ts";
import { encodeData, secretText } from "../../../src/kube/secret-data.ts";
import { FIRST_WISHES } from "./imports.ts";
import { keysIn, keysInSecret, learn, opens, PEOPLE } from "./keys.ts";
import { dataOf, isDead, newestFirst, ORDINALS, volumePath } from "./stand-ins/etcd.ts";
import { Storage } from "./stand-ins/storage.ts";

/** Each landscape has a cluster, a store and an exports file of its own name. */
export const CLUSTERS = ["production", "staging", "spare"];
export const STORE = "store:production";
export const STATES = { "control-plane": "groundwork-gardener", contents: "groundwork-garden-contents" };

/** As an operator prepares it, with the store's credentials. */
export function newCluster() {
  const storage = new Storage();
  const create = (kind, metadata, data) => storage.create({ apiVersion: "v1", kind, metadata, data }, "kubectl-create");
  create("Namespace", { name: "kube-system" });
  create("Namespace", { name: "garden" });
  create("Secret", { namespace: "garden", name: "store" }, encodeData({ RCLONE_CONFIG_STORE_TYPE: "s3" }));
  return storage;
}

/** Steps change `clusters` and `disk` in place. Every other field is replaced, so that copies can share it. */
export function newWorld() {
  return {
    now: Date.now(),
    clusters: Object.fromEntries(CLUSTERS.map((name) => [name, newCluster()])),
    disk: new Map(),
    /** The text of each exports file. */
    files: {},
    /** Production's exports file, as it was before each change. */
    formerExports: [],
    /** The gardens whose keys a complete run has exported. */
    exportedGardens: [],
    wishes: FIRST_WISHES,
    /** What the operator gets wrong in the next command. */
    slip: {},
    /** The keys that the operator gives to the next command. */
    given: {},
    /** By cluster, the landscape that was installed there. */
    owners: {},
    /** Each code that the operator has been given, with the text that came with it. */
    confirmations: [],
    /** The codes that a finished restore was given. */
    usedCodes: [],
    /** The last `restore` that the operator has typed. */
    lastCommand: undefined,
    /** The name of each fault so far. */
    faults: [],
    /** A run has had `sealed: false`. */
    hasUnsealed: false,
    /** A confirmed run has been killed, and a later one may finish what it began. */
    hasUnfinishedConfirmation: false,
    /** Production's state Secrets, as they were before each run. */
    formerStates: [],
    /** The ids of the imports' restores that have replaced production's data. */
    restores: [],
    /** By cluster, the restore that a run was allowed to make, and that no run has finished yet. */
    begun: {},
    /** By cluster, the last command `restore` that has replaced the data. */
    lastRestores: {},
    /** The `time`, `revision` and `records` of production's garden, just after each record. */
    moments: [],
    /** A store has lost data, and no backup or verification has had its turn since. */
    hasUnseenDamage: false,
    /** Two clusters have had the same garden, and the same store. */
    hasTwins: false,
    /** Production's wish at its last complete run, unless a fault has come since. */
    applied: undefined,
    /** What the test has numbered so far. */
    count: 0,
  };
}

export function copyOf(world) {
  const clusters = Object.fromEntries(CLUSTERS.map((name) => [name, world.clusters[name].copy()]));
  return { ...world, clusters, disk: new Map(world.disk) };
}

export const siteOf = (world, cluster) => ({
  world,
  storage: world.clusters[cluster],
  disk: world.disk,
  fileLog: [],
  doneTasks: [],
});
export const stateOf = (storage, part) => storage.get("Secret", "garden", STATES[part]);

/** Whether the state or etcd's ConfigMap names a restore that has passed its checks, and is not finished. */
export function hasHalfDoneRestore(storage) {
  const state = secretText(stateOf(storage, "control-plane"), "state.json");
  const { annotations = {} } = storage.get("ConfigMap", "garden", BOOTSTRAP.name)?.metadata ?? {};
  return RESTORING_MARK in annotations || JSON.parse(state ?? "{}").virtualGarden?.etcd?.restoring !== undefined;
}

/** The key with which the garden encrypts now. */
export function writingKey(storage) {
  const secret = storage.get("Secret", "garden", ENCRYPTION_CONFIG.name);
  return secret && keysInSecret(secret)[0];
}

/** The newest data on the claims of etcd, whether or not it runs. */
export function gardenData(site) {
  return ORDINALS.flatMap((ordinal) => dataOf(site, ordinal) ?? []).sort(newestFirst)[0];
}

export const recordsIn = (world, cluster) => gardenData(siteOf(world, cluster))?.records ?? [];

/** The files with a garden's data, in the stores and on the volumes that still work. */
export function filesOf(world) {
  const claims = Object.values(world.clusters).flatMap((storage) => storage.list("PersistentVolumeClaim"));
  const volumes = claims.filter((claim) => !isDead(world, claim)).map(volumePath);
  const exists = (path) => !path.startsWith("volume:") || volumes.includes(path.split("/")[0]);
  const files = [...world.disk].map(([path, file]) => ({ path, ...file }));
  return files.filter(({ path, content }) => content?.records && !content.isDamaged && exists(path));
}

/** Every exports file, and every copy of one in a store. */
export function exportsOf({ files, disk }) {
  const copies = [...disk.values()].map(({ content }) => content).filter((content) => typeof content === "string");
  return [...Object.values(files), ...copies];
}

export function keysInCluster(storage) {
  return storage.list("Secret").flatMap(keysInSecret);
}

/** Must follow each command, which may have made a key or sealed a text. */
export async function learnKeys(world) {
  const own = Object.values(world.clusters).flatMap(keysInCluster);
  const secrets = Object.values(world.clusters).map((storage) => storage.get("Secret", "garden", SEALED_EXPORTS.name));
  const sealed = secrets.flatMap((secret) => secretText(secret, SECRET_FILES.sealedExports) ?? []);
  for (const text of [...exportsOf(world), ...own, ...sealed]) await learn(text);
}

/** The records of which a copy exists somewhere, and also the keys to it. */
export function recoverableRecords(world) {
  const keys = [
    ...Object.values(world.clusters).flatMap(keysInCluster),
    ...exportsOf(world).flatMap(keysIn),
    ...Object.values(PEOPLE).map(({ identity }) => identity),
  ];
  const records = filesOf(world).flatMap(({ content }) => (opens(keys, content) ? content.records : []));
  return new Set(records.filter(({ key }) => keys.includes(key)));
}
