import type { V1LabelSelector, V1LabelSelectorRequirement } from "@kubernetes/client-node";
import type { Live } from "../../../kube/objects.ts";

export const CLUSTER_SET = { apiVersion: "cluster.open-cluster-management.io/v1beta2", kind: "ManagedClusterSet" };
export const MANAGED_CLUSTER = { apiVersion: "cluster.open-cluster-management.io/v1", kind: "ManagedCluster" };
const CLUSTER_SET_LABEL = "cluster.open-cluster-management.io/clusterset";

export interface ManagedClusterSet {
  spec?: { clusterSelector?: { selectorType?: string; labelSelector?: V1LabelSelector } };
}

/** Whether a cluster with these labels is a member of the set. */
export function setSelects(set: Live<ManagedClusterSet>, labels: Record<string, string>): boolean {
  const { selectorType, labelSelector } = set.spec?.clusterSelector ?? {};
  if (selectorType !== "LabelSelector") return labels[CLUSTER_SET_LABEL] === set.metadata.name;

  // As everywhere in Kubernetes, an absent selector matches nothing and an empty one everything.
  if (!labelSelector) return false;
  const { matchLabels = {}, matchExpressions = [] } = labelSelector;
  const byKey = new Map(Object.entries(labels));
  return (
    Object.entries(matchLabels).every(([key, value]) => byKey.get(key) === value) &&
    matchExpressions.every((requirement) => meets(requirement, byKey.get(requirement.key)))
  );
}

function meets({ operator, values = [] }: V1LabelSelectorRequirement, value: string | undefined): boolean {
  const listed = value !== undefined && values.includes(value);
  switch (operator) {
    case "In":
      return listed;
    case "NotIn":
      return !listed;
    case "Exists":
      return value !== undefined;
    case "DoesNotExist":
      return value === undefined;
    default:
      return false;
  }
}
