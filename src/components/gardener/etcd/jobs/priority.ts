// The priority of Jobs. A backup may wait for room, so it evicts no pod of a Shoot. A restore may not wait.
import type { V1PriorityClass } from "@kubernetes/client-node";
import { LOWEST_SHOOT_PRIORITY } from "../../../../gardener-api/index.ts";
import type { Manifest } from "../../../../kube/index.ts";
import { PRIORITY_CLASS, type GardenComponent } from "../../common/names.ts";

export const JOB_PRIORITY_CLASS: Manifest<V1PriorityClass> = {
  apiVersion: "scheduling.k8s.io/v1",
  kind: "PriorityClass",
  metadata: { name: `${PRIORITY_CLASS}-jobs`, labels: { app: "gardener" } },
  value: LOWEST_SHOOT_PRIORITY - 100,
  description: "Lets the garden's backups displace ordinary pods, but not the control plane of a Shoot.",
};

/** The name of our class for the pods of this component. */
export function ourPriorityClass(component: GardenComponent): string {
  const isUrgent = component === "etcd-restore" || component === "etcd-shipper";
  return isUrgent ? PRIORITY_CLASS : JOB_PRIORITY_CLASS.metadata.name;
}
