import { describeRef } from "../../kube/objects.ts";
import type { ClusterReader } from "../../kube/reader.ts";
import { Refusal } from "../../operation/refusal.ts";
import { deploymentRef } from "../common/builders.ts";
import { OPERATOR_NAMESPACE } from "./names.ts";

const upstreamOperator = deploymentRef(OPERATOR_NAMESPACE, "cluster-cloud-controller-manager-operator");

export async function hasUpstreamOperator(cluster: ClusterReader): Promise<boolean> {
  return (await cluster.get(upstreamOperator)) !== undefined;
}

export async function refuseUpstreamOperator(cluster: ClusterReader, remedy: string): Promise<void> {
  if (!(await hasUpstreamOperator(cluster))) return;
  throw new Refusal(`${describeRef(upstreamOperator)} in the ${cluster.label} manages the same objects; ${remedy}`);
}
