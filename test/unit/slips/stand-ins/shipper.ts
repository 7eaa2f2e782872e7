// A stand-in for the shipper's pod, and for the writes that a garden makes all the time.
import { programRef } from "../../../../src/components/gardener/control-plane/index.ts";
import { SHIPPER } from "../../../../src/components/gardener/etcd/names.ts";
import { canStart, runAgent } from "./agent/index.ts";
import { nowText } from "./agent/store.ts";
import { commit, raftOf } from "./etcd.ts";

export const API_SERVER = programRef("apiserver");
export const SHIPPER_POD = `${SHIPPER.name}-1-pod`;
const BY = "kube-controller-manager";
const LEASE_MS = 10_000;

const podIn = (storage) => storage.get("Pod", SHIPPER.namespace, SHIPPER_POD);
const memoryOf = (pod) => `memory of ${pod.metadata.uid}`;

/** Whether users can write to the garden. */
export function isServing(site) {
  const deployment = site.storage.get("Deployment", API_SERVER.namespace, API_SERVER.name);
  return deployment !== undefined && raftOf(site).leader !== undefined;
}

/** One round of the shipper, if there is one. */
export function shipChanges(site) {
  const pod = podIn(site.storage);
  if (!pod || !canStart(site, pod)) return;
  const { result, failure } = runAgent(site, pod);
  const former = site.disk.get(memoryOf(pod))?.content;
  const content = result ? { caughtUpAt: nowText(), stored: result } : { ...former, problem: failure.message };
  site.disk.set(memoryOf(pod), { content });
}

export function runShipper(site) {
  const { storage } = site;
  const deployment = storage.get("Deployment", SHIPPER.namespace, SHIPPER.name);
  const pod = podIn(storage);
  const generation = String(deployment?.metadata.generation);
  if (pod && pod.metadata.annotations.generation === generation) return;
  if (pod) storage.delete(pod, BY);
  if (!deployment) return;
  const { metadata, spec } = deployment.spec.template;
  const own = {
    namespace: SHIPPER.namespace,
    name: SHIPPER_POD,
    labels: { ...metadata.labels, "pod-template-hash": "1" },
    annotations: { generation },
    ownerReferences: [{ apiVersion: "apps/v1", kind: "ReplicaSet", name: `${SHIPPER.name}-1`, uid: "replica set" }],
  };
  const status = { phase: "Running", conditions: [{ type: "Ready", status: "True" }] };
  storage.put({ apiVersion: "v1", kind: "Pod", metadata: own, spec, status }, BY);
  shipChanges(site);
}

export function askShipper(site) {
  shipChanges(site);
  return { ...site.disk.get(memoryOf(podIn(site.storage)))?.content, now: nowText() };
}

/** In every cluster of this site's world, the garden renews its Leases if that is due, and the shipper does a round. */
export function letGardensWrite(from) {
  for (const storage of Object.values(from.world.clusters)) {
    const site = { ...from, storage };
    const lastWrite = Date.parse(raftOf(site).data?.history.at(-1)?.time) || 0;
    if (isServing(site) && Date.now() - lastWrite >= LEASE_MS) commit(site, ({ values }) => ({ values }));
    shipChanges(site);
  }
}
