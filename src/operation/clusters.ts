import type { ClusterRole, ImportsFormat } from "../imports/format.ts";
import type { ClusterId } from "./plan.ts";

type Named = { clusters?: Record<ClusterId, Pick<ClusterRole, "label" | "releasedAs">> };

/** All that a component can have, with `runtime` first. */
export function clusterNames({ clusters = {} }: Named): ClusterId[] {
  return ["runtime", ...Object.keys(clusters)];
}

export function labelOf({ format }: { format: Pick<ImportsFormat, "clusters"> }, cluster: ClusterId): string {
  return format.clusters?.[cluster]?.label ?? `${cluster} cluster`;
}

/** What output and stored inventories call the cluster. */
export function releasedName({ clusters }: Named, cluster: ClusterId): string {
  return clusters?.[cluster]?.releasedAs ?? cluster;
}

/** The cluster that this word stands for, by its name or its released one. */
export function clusterCalled(component: Named, word: unknown): ClusterId | undefined {
  return clusterNames(component).find((name) => word === name || word === releasedName(component, name));
}

export function withReleasedNames<Item extends { cluster: ClusterId }>(
  component: Named,
  items: readonly Item[],
): Item[] {
  return items.map((item) => ({ ...item, cluster: releasedName(component, item.cluster) }));
}
