import type { V1LabelSelector, V1LabelSelectorRequirement } from "@kubernetes/client-node";

/** As everywhere in Kubernetes, an absent selector matches nothing and an empty one everything. */
export function selects(selector: V1LabelSelector | undefined, labels: Record<string, string>): boolean {
  if (!selector) return false;
  const { matchLabels = {}, matchExpressions = [] } = selector;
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
