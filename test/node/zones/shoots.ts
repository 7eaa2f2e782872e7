// Stand-ins for the pods of a Shoot's control plane. They only take up room.
import { SEED_NAMESPACE_LABEL } from "../../../src/gardener-api/shoot-pods.ts";
import { amountOf } from "../../../src/kube/quantity.ts";
import { runtime } from "../../bed/index.ts";
import { pauseImage } from "../bed/layout.ts";
import { inTime, isReady, livePods } from "../scenario.ts";
import { NODE_MILLICORES, NODES } from "./index.ts";

export const SHOOT = "shoot--dev--one";
const CLASS = "gardener-system-100";

export const shootPods = async () => (await livePods(SHOOT, "app=shoot")).map(({ metadata }) => metadata.name).sort();

async function freeMillicores(node) {
  const pods = await runtime.list("Pod", { fieldSelector: `spec.nodeName=${node}` });
  const containers = pods.filter(({ status }) => status.phase === "Running").flatMap(({ spec }) => spec.containers);
  const used = containers.reduce((sum, { resources }) => sum + amountOf(resources.requests?.cpu ?? 0), 0);
  return NODE_MILLICORES - Math.round(used * 1000);
}

export async function fillNode(nodeName) {
  const resources = { requests: { cpu: `${await freeMillicores(nodeName)}m` } };
  const containers = [{ name: "idle", image: pauseImage, resources }];
  await runtime.create({
    apiVersion: "v1",
    kind: "Pod",
    metadata: { namespace: SHOOT, generateName: `${nodeName}-`, labels: { app: "shoot" } },
    spec: { nodeName, priorityClassName: CLASS, containers },
  });
}

/** Leaves no CPU on any node. */
export async function fillNodes() {
  // Groundwork may not list namespaces here, so it goes by the label that a gardenlet sets.
  await runtime.patch("Namespace", "garden", { metadata: { labels: { [SEED_NAMESPACE_LABEL]: "true" } } });
  const labels = { "gardener.cloud/role": "shoot" };
  await runtime.apply({ apiVersion: "v1", kind: "Namespace", metadata: { name: SHOOT, labels } });
  await runtime.apply({
    apiVersion: "scheduling.k8s.io/v1",
    kind: "PriorityClass",
    metadata: { name: CLASS },
    value: 999_998_100,
  });
  await inTime(async () => {
    const pods = await runtime.list("Pod");
    const isSettled = ({ metadata, status }) => !metadata.deletionTimestamp && status.phase !== "Pending";
    return pods.every(isSettled) && runtime.get("ServiceAccount", `${SHOOT}/default`);
  });
  for (const nodeName of NODES) await fillNode(nodeName);
  await inTime(async () => (await livePods(SHOOT, "app=shoot")).every(isReady));
}

export async function emptyNodes() {
  for (const name of await shootPods()) await runtime.delete("Pod", `${SHOOT}/${name}`);
}
