// All that exists in one sequence: three clusters, their volumes, the backup stores, the exports files and the repository.
import { ENCRYPTION_CONFIG } from "../../../src/components/gardener/control-plane/names.ts";
import { encodeData, secretText } from "../../../src/kube/secret-data.ts";
import { FIRST_WISHES } from "./imports.ts";
import { ORDINALS, claimOf, dataOf, volumePath } from "./stand-ins/etcd.ts";
import { Storage } from "./stand-ins/storage.ts";

/** Each landscape has a cluster, a store and an exports file of its own name. */
export const CLUSTERS = ["production", "staging", "spare"];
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
    wishes: FIRST_WISHES,
    /** What the operator gets wrong in the next command. */
    slip: {},
    /** By cluster, the landscape that was installed there. */
    owners: {},
    /** Each code that the operator has been given, with the text that came with it. */
    confirmations: [],
    /** A confirmed run has been killed, and a later one may finish what it began. */
    hasUnfinishedConfirmation: false,
    /** Production's state Secrets, as they were before each run. */
    formerStates: [],
    /** The ids of the restores that have replaced production's data. */
    restores: [],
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

export const siteOf = ({ clusters, disk }, cluster) => ({ storage: clusters[cluster], disk, fileLog: [] });
export const stateOf = (storage, part) => storage.get("Secret", "garden", STATES[part]);

/** The secrets of the encryption keys in a text, however deep in YAML and JSON they lie. */
export function keysIn(text = "") {
  return [...text.matchAll(/secret[\\"]*: ?[\\"]*([\w+/]{43}=)/g)].map(([, key]) => key);
}

const keysBySecret = new WeakMap();
function keysInSecret(secret) {
  if (!keysBySecret.has(secret)) {
    const texts = Object.keys(secret.data ?? {}).map((key) => secretText(secret, key));
    keysBySecret.set(secret, texts.flatMap(keysIn));
  }
  return keysBySecret.get(secret);
}

/** The key with which the garden encrypts now. */
export function writingKey(storage) {
  const secret = storage.get("Secret", "garden", ENCRYPTION_CONFIG.name);
  return secret && keysInSecret(secret)[0];
}

/** The newest data on the claims of etcd, whether or not it runs. */
export function gardenData(site) {
  const all = ORDINALS.flatMap((ordinal) => (claimOf(site.storage, ordinal) && dataOf(site, ordinal)) || []);
  return all.sort((a, b) => b.index - a.index)[0];
}

/** The files in the stores, and on the volumes that still exist. */
export function filesOf({ clusters, disk }) {
  const volumes = Object.values(clusters).flatMap((storage) => storage.list("PersistentVolumeClaim").map(volumePath));
  const exists = (path) => !path.startsWith("volume:") || volumes.includes(path.split("/")[0]);
  return [...disk].filter(([path]) => exists(path)).map(([path, file]) => ({ path, ...file }));
}

/** The records of which a copy exists somewhere, and also the key. */
export function recoverableRecords(world) {
  const secrets = Object.values(world.clusters).flatMap((storage) => storage.list("Secret"));
  const keys = new Set([
    ...secrets.flatMap(keysInSecret),
    ...Object.values(world.files).flatMap((text) => keysIn(text)),
  ]);
  const records = filesOf(world).flatMap(({ content }) => content.records ?? []);
  return new Set(records.filter(({ key }) => keys.has(key)));
}
