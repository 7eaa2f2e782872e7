import type { ClusterRole, ImportsFormat } from "../imports/format.ts";
import type { ClusterName } from "./plan.ts";

type Named = { clusters?: Record<ClusterName, Pick<ClusterRole, "label" | "releasedAs">> };

/** All that a component can have, with `runtime` first. */
export function clusterNames({ clusters = {} }: Named): ClusterName[] {
  return [...new Set(["runtime", ...Object.keys(clusters)])];
}

export function labelOf({ format }: { format: Pick<ImportsFormat, "clusters"> }, cluster: ClusterName): string {
  return format.clusters?.[cluster]?.label ?? `${cluster} cluster`;
}

/** What output and stored inventories call the cluster. */
export function releasedName({ clusters }: Named, cluster: ClusterName): string {
  return clusters?.[cluster]?.releasedAs ?? cluster;
}

/** The cluster that this word stands for, by its name or its released one. */
export function clusterCalled(component: Named, word: unknown): ClusterName | undefined {
  return clusterNames(component).find((name) => word === name || word === releasedName(component, name));
}

export function withReleasedNames<Item extends { cluster: ClusterName }>(
  component: Named,
  items: readonly Item[],
): Item[] {
  return items.map((item) => ({ ...item, cluster: releasedName(component, item.cluster) }));
}
