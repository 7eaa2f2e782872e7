// Which nodes can take a pod, and their zones.
import type { V1Node, V1NodeSelectorTerm, V1PodSpec, V1Taint, V1Toleration } from "@kubernetes/client-node";
import { listIfAllowed } from "./list-if-allowed.ts";
import type { Live } from "./objects.ts";
import type { ClusterReader } from "./reader.ts";
import { selects } from "./selector.ts";

const ZONE_LABEL = "topology.kubernetes.io/zone";
const NODES_WITHOUT_ZONE = 20;

export type Node = Live<V1Node>;
export type NodeChoice = Pick<V1PodSpec, "nodeSelector" | "tolerations">;

/**
 * All nodes that have a zone, and a few that have none. No smaller query says which zones can take a pod. Undefined if the
 * right to list nodes is missing.
 */
export async function readNodes(cluster: ClusterReader): Promise<Node[] | undefined> {
  const nodes = { apiVersion: "v1", kind: "Node" };
  const [zoned, others] = await Promise.all([
    listIfAllowed<V1Node>(cluster, { ...nodes, labelSelector: ZONE_LABEL }),
    listIfAllowed<V1Node>(cluster, { ...nodes, labelSelector: `!${ZONE_LABEL}`, limit: NODES_WITHOUT_ZONE }),
  ]);
  return zoned && others && [...zoned, ...others];
}

/** Whether `readNodes` has given every node. */
export function isWholeList(nodes: readonly Node[]): boolean {
  return nodes.filter((node) => zoneOf(node) === undefined).length < NODES_WITHOUT_ZONE;
}

export function zoneOf(node: Node | undefined): string | undefined {
  return node?.metadata.labels?.[ZONE_LABEL];
}

export function zonesOf(nodes: readonly Node[]): string[] {
  return [...new Set(nodes.flatMap((node) => zoneOf(node) ?? []))].sort();
}

function tolerates({ key, operator, value = "", effect }: V1Toleration, taint: V1Taint): boolean {
  if (effect && effect !== taint.effect) return false;
  if (key && key !== taint.key) return false;
  return operator === "Exists" || value === (taint.value ?? "");
}

/** The nodes that take such a pod now, if they have room. A node that is down has a taint. */
export function nodesFor(nodes: readonly Node[], { nodeSelector, tolerations = [] }: NodeChoice): Node[] {
  const admits = (taint: V1Taint): boolean =>
    taint.effect === "PreferNoSchedule" || tolerations.some((toleration) => tolerates(toleration, taint));
  return nodes.filter(
    ({ metadata, spec }) =>
      !spec?.unschedulable &&
      (spec?.taints ?? []).every(admits) &&
      selects({ matchLabels: nodeSelector }, metadata.labels ?? {}),
  );
}

/** The nodes whose labels meet one of the terms, such as those of a volume's node affinity. */
export function nodesMatching(nodes: readonly Node[], terms: readonly V1NodeSelectorTerm[]): Node[] {
  return nodes.filter(({ metadata }) =>
    terms.some(({ matchExpressions }) => selects({ matchExpressions }, metadata.labels ?? {})),
  );
}
