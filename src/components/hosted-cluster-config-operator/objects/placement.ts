import type { V1PodSpec } from "@kubernetes/client-node";
import { HYPERSHIFT } from "../names.ts";
import type { HostedClusterConfigOperatorParams as Params } from "../observe/params.ts";

export const CONTROL_PLANE_LABEL = `${HYPERSHIFT}/hosted-control-plane`;

type Placement = Pick<V1PodSpec, "priorityClassName" | "nodeSelector" | "tolerations" | "affinity">;

/** Draws the pod to the nodes that are set aside for control planes, and to the other pods of its own. */
export function placement({ namespace, priorityClass, nodeSelector, tolerations }: Params): Placement {
  const marks = [
    { key: `${HYPERSHIFT}/control-plane`, value: "true", weight: 50 },
    { key: `${HYPERSHIFT}/cluster`, value: namespace, weight: 100 },
  ];
  const neighbours = {
    labelSelector: { matchLabels: { [CONTROL_PLANE_LABEL]: namespace } },
    topologyKey: "kubernetes.io/hostname",
  };
  return {
    ...(priorityClass && { priorityClassName: priorityClass }),
    ...(Object.keys(nodeSelector).length > 0 && { nodeSelector }),
    tolerations: [
      ...marks.map(({ key, value }) => ({ key, operator: "Equal", value, effect: "NoSchedule" })),
      ...tolerations,
    ],
    affinity: {
      nodeAffinity: {
        preferredDuringSchedulingIgnoredDuringExecution: marks.map(({ key, value, weight }) => ({
          weight,
          preference: { matchExpressions: [{ key, operator: "In", values: [value] }] },
        })),
      },
      podAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, podAffinityTerm: neighbours }] },
    },
  };
}
