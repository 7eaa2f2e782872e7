import { clusterRoles } from "../../imports/clusters.ts";
import type { ImportsFormat } from "../../imports/format.ts";
import type { ClusterName } from "./places.ts";

/** What messages call the cluster, such as "virtual garden". */
export function labelOf(
  { format }: { format: Pick<ImportsFormat, "clusters" | "stateCluster"> },
  cluster: ClusterName,
): string {
  return clusterRoles(format)[cluster]?.label ?? `${cluster} cluster`;
}
