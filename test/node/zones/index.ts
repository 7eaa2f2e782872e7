// Three zones of stand-in nodes, with zonal volumes. The scheduler, the node controller and the pods are real.
import { setTimeout as sleep } from "node:timers/promises";
import { control } from "../../bed/control.ts";
import { runtime } from "../../bed/index.ts";
import { nodeAddress, volumeFolders } from "../bed/layout.ts";
import { inTime, livePods } from "../scenario.ts";
import { startRelay } from "./relay.ts";

export const ZONE = "topology.kubernetes.io/zone";
export const SELECTED_NODE = "volume.kubernetes.io/selected-node";
/** A node's name begins with its zone. */
export const NODES = ["a1", "a2", "b1", "c1"];
export const NODE_MILLICORES = 4000;
const KUBELET_PORT = 10_250;

const down = new Set();

export const zoneOf = ({ spec }) => spec.nodeName?.[0];
export const nodesIn = (zone) => NODES.filter((name) => name[0] === zone);
export const zonesOf = async (selector) => (await livePods("garden", selector)).map(zoneOf).sort();
const podsOn = (node) => runtime.list("Pod", { fieldSelector: `spec.nodeName=${node}` });
export const keyOf = ({ metadata }) => `${metadata.namespace}/${metadata.name}`;

function reportReady(name) {
  const now = new Date().toISOString();
  const room = { cpu: `${NODE_MILLICORES}m`, memory: "16Gi", pods: "100" };
  return runtime.status("Node", name, {
    capacity: room,
    allocatable: room,
    conditions: [{ type: "Ready", status: "True", lastHeartbeatTime: now }],
    // Logs and port-forwards go to the real kubelet.
    addresses: [{ type: "InternalIP", address: nodeAddress }],
    daemonEndpoints: { kubeletEndpoint: { Port: KUBELET_PORT } },
  });
}

/** As a CSI driver does: a volume in the zone of the node that the scheduler has picked. */
async function provision(folders, served) {
  for (const { metadata, spec } of await runtime.list("PersistentVolumeClaim")) {
    const node = metadata.annotations?.[SELECTED_NODE];
    if (!node || served.has(metadata.uid)) continue;
    served.add(metadata.uid);
    const { namespace, name, uid } = metadata;
    const nodeSelectorTerms = [{ matchExpressions: [{ key: ZONE, operator: "In", values: [node[0]] }] }];
    await runtime.create({
      apiVersion: "v1",
      kind: "PersistentVolume",
      metadata: { name: `zonal-${uid}` },
      spec: {
        storageClassName: "zonal",
        capacity: spec.resources.requests,
        accessModes: spec.accessModes,
        claimRef: { namespace, name, uid },
        local: { path: folders.shift() },
        nodeAffinity: { required: { nodeSelectorTerms } },
      },
    });
  }
}

export async function zoneOfClaim(key) {
  const { volumeName } = (await runtime.get("PersistentVolumeClaim", key)).spec;
  const { nodeAffinity } = (await runtime.get("PersistentVolume", volumeName)).spec;
  return nodeAffinity.required.nodeSelectorTerms[0].matchExpressions[0].values[0];
}

async function untilTainted(names, isTainted) {
  for (const name of names)
    await inTime(async () => Boolean((await runtime.get("Node", name)).spec.taints) === isTainted);
}

export async function cordon(names, unschedulable = true) {
  for (const name of names) await runtime.patch("Node", name, { spec: { unschedulable } });
  await untilTainted(names, unschedulable);
}

/** As `kubectl drain` does: it evicts each pod once its disruption budget allows that. */
export async function drain(node) {
  await cordon([node]);
  const evictions = (await podsOn(node)).map(async (pod) => {
    const { namespace, name, uid } = pod.metadata;
    const eviction = { apiVersion: "policy/v1", kind: "Eviction", metadata: { namespace, name } };
    await inTime(() => runtime.request("POST", `/api/v1/namespaces/${namespace}/pods/${name}/eviction`, eviction));
    await inTime(async () => (await runtime.get("Pod", keyOf(pod)))?.metadata.uid !== uid);
  });
  await Promise.all(evictions);
}

/** Its pods stop, and its nodes fall silent. Then its pods are deleted, as Kubernetes does after five minutes. */
export async function loseZone(zone) {
  const pods = (await Promise.all(nodesIn(zone).map(podsOn))).flat();
  for (const name of nodesIn(zone)) down.add(name);
  // The relay stops a pod at its next change.
  for (const pod of pods) await runtime.patch("Pod", keyOf(pod), { metadata: { annotations: { lost: "true" } } });
  await untilTainted(nodesIn(zone), true);
  for (const pod of pods) {
    await inTime(async () => {
      const { conditions } = (await runtime.get("Pod", keyOf(pod))).status;
      return conditions.some(({ type, status }) => type === "Ready" && status === "False");
    });
    await runtime.delete("Pod", keyOf(pod));
  }
}

export async function bringBack(zone) {
  for (const name of nodesIn(zone)) {
    for (const pod of await podsOn(name)) await runtime.delete("Pod", keyOf(pod), { gracePeriodSeconds: 0 });
    down.delete(name);
  }
  await untilTainted(nodesIn(zone), false);
}

/** For a suite on an empty node. The real node is cordoned meanwhile. */
export function useZones() {
  let relay, duties;
  let running = true;

  async function doDuties() {
    const folders = [...volumeFolders];
    const served = new Set();
    for (let round = 0; running; round++) {
      if (round % 10 === 0) await Promise.all(NODES.filter((name) => !down.has(name)).map(reportReady));
      await provision(folders, served);
      await sleep(500);
    }
  }

  before(async () => {
    down.clear();
    relay = await startRelay((name) => down.has(name));
    await control("connectKubelet", relay.url);
    await cordon(["node"]);
    await runtime.delete("StorageClass", "folders");
    await runtime.create({
      apiVersion: "storage.k8s.io/v1",
      kind: "StorageClass",
      metadata: { name: "zonal", annotations: { "storageclass.kubernetes.io/is-default-class": "true" } },
      provisioner: "zonal.example.test",
      volumeBindingMode: "WaitForFirstConsumer",
    });
    for (const name of NODES) {
      const labels = { [ZONE]: name[0], "kubernetes.io/hostname": name };
      await runtime.create({ apiVersion: "v1", kind: "Node", metadata: { name, labels } });
    }
    duties = doDuties();
    await untilTainted(NODES, false);
  });

  after(async () => {
    running = false;
    await duties;
    await control("connectKubelet");
    relay.stop();
    await cordon(["node"], false);
  });
}
