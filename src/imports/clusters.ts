import type { ClusterRole, ImportsFormat } from "./format.ts";

type Format = Pick<ImportsFormat, "clusters" | "stateCluster">;

const RUNTIME: ClusterRole = { label: "runtime cluster", path: ["runtimeCluster"] };

export function stateClusterOf({ stateCluster = "runtime" }: Format): string {
  return stateCluster;
}

/** Every cluster that a component can have, by name. The cluster that holds the state comes first. */
export function clusterRoles(format: Format): Record<string, ClusterRole> {
  return { [stateClusterOf(format)]: RUNTIME, ...format.clusters };
}

export function clusterNames(format: Format): string[] {
  return Object.keys(clusterRoles(format));
}

/** The word for this cluster in the marks on its objects. Marks stay in users' clusters, so these words never change. */
export function markWordOf(format: Format, name: string): string {
  const role = format.clusters?.[name];
  return name === stateClusterOf(format) ? "runtime" : (role?.mark ?? role?.kind ?? name);
}

/**
 * The word for this cluster in flags such as `--garden-kubeconfig`. The state's cluster is the one of plain
 * `--kubeconfig`, whose word is `runtime`.
 */
export function flagWordOf(format: Format, name: string): string {
  return markWordOf(format, name);
}

/** The cluster that a user means by this word in a flag: its name, or its flag's word. */
export function clusterForFlag(format: Format, word: string): string | undefined {
  return clusterNames(format).find((name) => word === name || word === flagWordOf(format, name));
}
