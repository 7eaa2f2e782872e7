// Stand-ins for etcd's StatefulSet controller, its volumes, its members and their JSON gateway.
// A member's data has etcd's `members`, the `garden` that it was founded as, the `values` that the product has put, and
// `records`. A record stands for whatever users store in the garden, and names the key that encrypts it. `history` has
// the revisions that are not compacted yet.
import {
  claimRef,
  memberName,
  peerUrl,
  BOOTSTRAP,
  STATEFUL_SET,
} from "../../../../src/components/gardener/etcd/names.ts";
import { digestOf } from "../../../../src/kube/json.ts";
import { serial } from "./storage.ts";

const NAMESPACE = STATEFUL_SET.namespace;
const BY = "kube-controller-manager";
const EMPTY_VOLUME = "tocommit(9) is out of range [lastIndex(0)]";
const COMPACTION_MS = 5 * 60_000;
export const ORDINALS = [0, 1, 2];

export const claimOf = (storage, ordinal) => storage.get("PersistentVolumeClaim", NAMESPACE, claimRef(ordinal).name);
export const podOf = (storage, ordinal) => storage.get("Pod", NAMESPACE, memberName(ordinal));
export const volumePath = (claim) => `volume:${claim.metadata.uid}`;
/** While the disk has this entry, the claim is still bound, but no pod can mount it. */
export const deathOf = (claim) => `death of ${volumePath(claim)}`;
export const isDead = ({ disk }, claim) => disk.has(deathOf(claim));

function dataPath(site, ordinal) {
  const claim = claimOf(site.storage, ordinal);
  return claim && !isDead(site, claim) ? `${volumePath(claim)}/new.etcd` : undefined;
}

export const dataOf = (site, ordinal) => site.disk.get(dataPath(site, ordinal))?.content;
const setData = (site, ordinal, content) => site.disk.set(dataPath(site, ordinal), { content, time: Date.now() });

export function foundedData({ garden, revision, records, values }, { name, peerUrl: url }) {
  const ID = serial();
  const members = [{ ID, name, peerURLs: [url] }];
  return { ID, clusterId: ID, index: 0, members, garden, revision, records, values, history: [] };
}

/** As the backup agent reads it. */
export const positionOf = ({ clusterId, revision }) => ({
  clusterId: Number(clusterId).toString(16).padStart(16, "0"),
  revision,
});

export const newestFirst = (one, other) => other.revision - one.revision || other.index - one.index;

/** The newest data of any pod, the members that run, and the leader if they are a quorum. */
export function raftOf(site) {
  const holders = ORDINALS.filter((ordinal) => podOf(site.storage, ordinal) && dataOf(site, ordinal));
  const [data] = holders.map((ordinal) => dataOf(site, ordinal)).sort(newestFirst);
  const listed = (ordinal) => data.members.find(({ ID }) => ID === dataOf(site, ordinal).ID);
  const running = holders.filter(listed);
  const voting = running.filter((ordinal) => !listed(ordinal).isLearner);
  const hasQuorum = data && 2 * voting.length > data.members.filter(({ isLearner }) => !isLearner).length;
  return { data, running, leader: hasQuorum ? voting[0] : undefined };
}

function nextRevision({ revision, records, values, history }) {
  const kept = history.filter(({ time }) => Date.now() - Date.parse(time) < COMPACTION_MS);
  const entry = { revision: revision + 1, time: new Date(Date.now()).toISOString(), records, values };
  return { revision: entry.revision, history: [...kept, entry] };
}

/** Changes the data of all members that run. False without a quorum. */
export function commit(site, change) {
  const { data, running, leader } = raftOf(site);
  if (leader === undefined) return false;
  const changed = change(data);
  const next = { ...data, ...changed, index: data.index + 1 };
  if (changed.members) site.storage.unsettled.add("Pod");
  else Object.assign(next, nextRevision(next));
  for (const ordinal of running) setData(site, ordinal, { ...next, ID: dataOf(site, ordinal).ID });
  return true;
}

/** On an empty volume, a member founds a cluster, or joins one that expects it, or crashes. */
function start(site, ordinal) {
  const state = site.storage.get("ConfigMap", NAMESPACE, BOOTSTRAP.name)?.data.ETCD_INITIAL_CLUSTER_STATE;
  if (state === "new") {
    const empty = { garden: `garden-${serial()}`, revision: 1, records: [], values: {} };
    return setData(site, ordinal, foundedData(empty, { name: memberName(0), peerUrl: peerUrl(0) }));
  }
  const { data, leader } = raftOf(site);
  const expected = data?.members.find(({ name, peerURLs }) => !name && peerURLs[0] === peerUrl(ordinal));
  if (!expected || leader === undefined) return;
  setData(site, ordinal, { ...data, ID: expected.ID });
  const named = (member) => (member === expected ? { ...member, name: memberName(ordinal) } : member);
  commit(site, ({ members }) => ({ members: members.map(named) }));
}

const revisions = new WeakMap();
function revisionOf({ spec: { template } }) {
  if (!revisions.has(template)) revisions.set(template, digestOf(template).slice(0, 8));
  return revisions.get(template);
}

function createPod(storage, set, ordinal) {
  const { apiVersion, kind, metadata, spec } = set;
  if (!claimOf(storage, ordinal)) {
    const own = { namespace: NAMESPACE, name: claimRef(ordinal).name, labels: spec.selector.matchLabels };
    storage.put(
      { apiVersion: "v1", kind: "PersistentVolumeClaim", metadata: own, spec: spec.volumeClaimTemplates[0].spec },
      BY,
    );
  }
  const own = {
    namespace: NAMESPACE,
    name: memberName(ordinal),
    labels: { ...spec.template.metadata.labels, "controller-revision-hash": revisionOf(set) },
    ownerReferences: [{ apiVersion, kind, name: metadata.name, uid: metadata.uid, controller: true }],
  };
  const volumes = [{ name: "data", persistentVolumeClaim: { claimName: claimRef(ordinal).name } }];
  storage.put(
    {
      apiVersion: "v1",
      kind: "Pod",
      metadata: own,
      spec: { nodeName: "node", containers: [{ name: "etcd" }], volumes },
    },
    BY,
  );
}

/** A claim is bound at once, and outlasts its deletion for as long as a pod uses it. */
function runClaims(storage) {
  for (const claim of storage.list("PersistentVolumeClaim")) {
    const { name, deletionTimestamp, finalizers } = claim.metadata;
    const isUsed = ORDINALS.some((ordinal) => claimRef(ordinal).name === name && podOf(storage, ordinal));
    const held = (list) => ({
      ...claim,
      metadata: { ...claim.metadata, finalizers: list },
      status: { phase: "Bound" },
    });
    if (!finalizers) storage.put(held(["kubernetes.io/pvc-protection"]), BY);
    else if (deletionTimestamp && !isUsed) storage.put(held([]), BY);
  }
}

const NOT_MOUNTED = {
  phase: "Pending",
  containerStatuses: [{ name: "etcd", ready: false, state: { waiting: { reason: "ContainerCreating" } } }],
};

function podStatus(runs, isReady, hasData) {
  const terminated = { exitCode: 1, message: hasData ? "the member has been removed" : EMPTY_VOLUME };
  const crashed = { state: { waiting: { reason: "CrashLoopBackOff" } }, lastState: { terminated } };
  return {
    phase: "Running",
    conditions: [{ type: "Ready", status: isReady ? "True" : "False" }],
    containerStatuses: [
      { name: "etcd", ready: isReady, restartCount: 0, ...(runs ? { state: { running: {} } } : crashed) },
    ],
  };
}

export function runMembers(site) {
  const { storage } = site;
  runClaims(storage);
  const set = storage.get("StatefulSet", NAMESPACE, STATEFUL_SET.name);
  if (!set) return;
  const { replicas } = set.spec;
  for (const ordinal of ORDINALS) {
    const pod = podOf(storage, ordinal);
    if (ordinal >= replicas && pod) storage.delete(pod, BY);
    if (ordinal < replicas && !pod) createPod(storage, set, ordinal);
    if (ordinal < replicas && dataPath(site, ordinal) && !dataOf(site, ordinal)) start(site, ordinal);
  }
  const { running, leader } = raftOf(site);
  for (const ordinal of ORDINALS.slice(0, replicas)) {
    const runs = running.includes(ordinal);
    const status = podStatus(runs, runs && leader !== undefined, dataOf(site, ordinal) !== undefined);
    storage.setStatus(podOf(storage, ordinal), dataPath(site, ordinal) ? status : NOT_MOUNTED);
  }
  const readyReplicas = leader === undefined ? 0 : running.length;
  storage.setStatus(set, {
    observedGeneration: set.metadata.generation,
    updateRevision: revisionOf(set),
    replicas,
    readyReplicas,
    availableReplicas: readyReplicas,
  });
}

const MEMBER_CHANGES = {
  "cluster/member/add": (members, body) => [...members, { ...body, ID: serial() }],
  "cluster/member/promote": (members, { ID }) =>
    members.map((one) => (one.ID === ID ? { ...one, isLearner: false } : one)),
  "cluster/member/remove": (members, { ID }) => members.filter((one) => one.ID !== ID),
};

export const isWritingCall = (path) => path in MEMBER_CHANGES || path === "kv/put";

/** The answer of the member in this pod. Throws where the real one would refuse, or be silent. */
export function askMember(site, pod, path, body) {
  const ordinal = Number(pod.slice(-1));
  const { data, running, leader } = raftOf(site);
  if (!running.includes(ordinal)) throw new Error("connection refused");
  const { ID } = dataOf(site, ordinal);
  if (path === "maintenance/status") {
    const { isLearner } = data.members.find((member) => member.ID === ID);
    const header = { cluster_id: data.clusterId, member_id: ID, revision: String(dataOf(site, ordinal).revision) };
    return { header, version: "3.6.14", leader: leader === undefined ? undefined : dataOf(site, leader).ID, isLearner };
  }
  if (leader === undefined) throw new Error("etcdserver: no leader");
  if (path in MEMBER_CHANGES) commit(site, ({ members }) => ({ members: MEMBER_CHANGES[path](members, body) }));
  if (path === "kv/put") commit(site, ({ values }) => ({ values: { ...values, [body.key]: body.value } }));
  if (path === "kv/range" && body.key in data.values) return { kvs: [{ value: data.values[body.key] }] };
  return path === "cluster/member/list" ? { members: data.members } : {};
}
