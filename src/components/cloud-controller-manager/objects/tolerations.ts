import type { V1Toleration } from "@kubernetes/client-node";

/** The controller is what initialises nodes, so it has to run on one that is not initialised. */
export const controlPlaneTolerations: readonly V1Toleration[] = [
  "node-role.kubernetes.io/master",
  "node.cloudprovider.kubernetes.io/uninitialized",
  "node.kubernetes.io/not-ready",
].map((key) => ({ key, operator: "Exists", effect: "NoSchedule" }));

export const lostNodeTolerations: readonly V1Toleration[] = [
  "node.kubernetes.io/unreachable",
  "node.kubernetes.io/not-ready",
].map((key) => ({ key, operator: "Exists", effect: "NoExecute", tolerationSeconds: 120 }));

export const everyNodeTolerations: readonly V1Toleration[] = [
  { operator: "Exists", effect: "NoSchedule" },
  { key: "node-role.kubernetes.io/infra", operator: "Exists", effect: "NoExecute" },
];
