import type { ClusterReader, Live } from "../../../kube/index.ts";
import type { Condition } from "../../../operation/index.ts";
import { NAME } from "../names.ts";

export const clusterOperatorRef = { apiVersion: "config.openshift.io/v1", kind: "ClusterOperator", name: NAME };

export interface OperatorStatus {
  conditions?: Condition[];
  versions?: { name: string; version: string }[];
}

export interface ClusterOperator {
  served: boolean;
  live: Live<{ status?: OperatorStatus }> | undefined;
}

export async function readClusterOperator(cluster: ClusterReader): Promise<ClusterOperator> {
  const { apiVersion, kind } = clusterOperatorRef;
  const live = await cluster.get<{ status?: OperatorStatus }>(clusterOperatorRef);
  return { live, served: live !== undefined || (await cluster.serves(apiVersion, kind)) };
}

export function reportedVersion({ live }: ClusterOperator): string | undefined {
  return live?.status?.versions?.find(({ name }) => name === "operator")?.version;
}
