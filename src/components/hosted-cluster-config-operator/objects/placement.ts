import { HOST, nearTo, unlessEmpty, type Pod } from "../../../manifests/index.ts";
import { HYPERSHIFT } from "../names.ts";
import type { HostedClusterConfigOperatorParams as Params } from "./params.ts";

export const CONTROL_PLANE_LABEL = `${HYPERSHIFT}/hosted-control-plane`;

type Placement = Pick<Pod, "priorityClassName" | "nodeSelector" | "tolerations" | "affinity">;

/** Prefers the nodes that are reserved for control planes, and nodes that run other pods of the same control plane. */
export function placement({ namespace, priorityClass, nodeSelector, tolerations }: Params): Placement {
  const nodeLabels = [
    { key: `${HYPERSHIFT}/control-plane`, value: "true", weight: 50 },
    { key: `${HYPERSHIFT}/cluster`, value: namespace, weight: 100 },
  ];
  return {
    priorityClassName: priorityClass || undefined,
    nodeSelector: unlessEmpty(nodeSelector),
    tolerations: [
      ...nodeLabels.map(({ key, value }) => ({ key, operator: "Equal", value, effect: "NoSchedule" })),
      ...tolerations,
    ],
    affinity: {
      nodeAffinity: {
        preferredDuringSchedulingIgnoredDuringExecution: nodeLabels.map(({ key, value, weight }) => ({
          weight,
          preference: { matchExpressions: [{ key, operator: "In", values: [value] }] },
        })),
      },
      ...nearTo({ [CONTROL_PLANE_LABEL]: namespace }, { preferred: [HOST] }),
    },
  };
}
