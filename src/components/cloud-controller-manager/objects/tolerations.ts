import { tolerate } from "../../../manifests/index.ts";

const NOT_READY = "node.kubernetes.io/not-ready";

/** The controller is what initialises nodes, so it has to run on one that is not initialised. */
export const controlPlaneTolerations = tolerate("NoSchedule", [
  "node-role.kubernetes.io/master",
  "node.cloudprovider.kubernetes.io/uninitialized",
  NOT_READY,
]);

export const lostNodeTolerations = tolerate("NoExecute", ["node.kubernetes.io/unreachable", NOT_READY], 120);

export const everyNodeTolerations = [
  { operator: "Exists", effect: "NoSchedule" },
  ...tolerate("NoExecute", ["node-role.kubernetes.io/infra"]),
];
