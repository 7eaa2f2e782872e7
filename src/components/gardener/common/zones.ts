// When pods must be in different zones. A node without a zone takes no pod that has such a rule, so the rule depends on
// the cluster.
import type { V1PodTemplateSpec, V1TopologySpreadConstraint } from "@kubernetes/client-node";
import { nodesFor, zoneOf, zonesOf, type Node, type NodeChoice } from "../../../kube/index.ts";
import { ZONE } from "../../../manifests/index.ts";

/** The runtime cluster's nodes. Undefined without the right to list them. */
export type Nodes = readonly Node[] | undefined;

type Workload = { spec?: { template: V1PodTemplateSpec } } | undefined;

/**
 * Nodes that are down or cordoned do not count, and there is no `minDomains`. So the other zones take the pods of a lost
 * zone.
 */
export function overZones(maxSkew: number): V1TopologySpreadConstraint {
  return { topologyKey: ZONE, maxSkew, whenUnsatisfiable: "DoNotSchedule", nodeTaintsPolicy: "Honor" };
}

/** Each revision is spread by itself. Otherwise the old pods would decide where the new pods go. */
export const DEPLOYMENT_OVER_ZONES: V1TopologySpreadConstraint = {
  ...overZones(1),
  matchLabelKeys: ["pod-template-hash"],
};

/** The `maxSkew` of the workload's rule from `overZones`, if it has one. */
export function liveSkew(workload: Workload): number | undefined {
  const constraints = workload?.spec?.template.spec?.topologySpreadConstraints ?? [];
  return constraints.find(
    ({ topologyKey, whenUnsatisfiable, nodeTaintsPolicy }) =>
      topologyKey === ZONE && whenUnsatisfiable === "DoNotSchedule" && nodeTaintsPolicy === "Honor",
  )?.maxSkew;
}

/** A workload keeps its rule while zones or rights are missing, because a change would restart its pods. */
export function spreadsOverZones(nodes: Nodes, pod: NodeChoice, live: Workload): boolean {
  const usable = nodesFor(nodes ?? [], pod);
  if (liveSkew(live) !== undefined) return usable.length === 0 || usable.some((node) => zoneOf(node));
  return zonesOf(usable).length > 1 && usable.every((node) => zoneOf(node));
}
