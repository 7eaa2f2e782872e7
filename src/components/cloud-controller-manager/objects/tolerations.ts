import { tolerate } from "../../../manifests/index.ts";

const NOT_READY = "node.kubernetes.io/not-ready";

/** The controller initialises the nodes, so it must be able to run on an uninitialised node. */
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
