import { HOST, nearTo, unlessEmpty, type Pod } from "../../../manifests/index.ts";
import { HYPERSHIFT } from "../names.ts";
import type { HostedClusterConfigOperatorParams as Params } from "../observe/params.ts";

export const CONTROL_PLANE_LABEL = `${HYPERSHIFT}/hosted-control-plane`;

type Placement = Pick<Pod, "priorityClassName" | "nodeSelector" | "tolerations" | "affinity">;

/** Draws the pod to the nodes that are set aside for control planes, and to the other pods of its own. */
export function placement({ namespace, priorityClass, nodeSelector, tolerations }: Params): Placement {
  const marks = [
    { key: `${HYPERSHIFT}/control-plane`, value: "true", weight: 50 },
    { key: `${HYPERSHIFT}/cluster`, value: namespace, weight: 100 },
  ];
  return {
    priorityClassName: priorityClass || undefined,
    nodeSelector: unlessEmpty(nodeSelector),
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
      ...nearTo({ [CONTROL_PLANE_LABEL]: namespace }, { preferred: [HOST] }),
    },
  };
}
