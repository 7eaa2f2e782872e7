import { deploymentRef, describeRef, secretRef, type ClusterReader } from "../../../kube/index.ts";
import { hostedCluster, readClusterUid, Refusal, WrongCluster, type ObserveContext } from "../../../operation/index.ts";
import { BLOCK, NAME, OPERATOR_NAMESPACE } from "../names.ts";
import type { Settings } from "../settings/index.ts";
import type { State } from "../state.ts";

const upstreamOperator = deploymentRef(OPERATOR_NAMESPACE, "cluster-cloud-controller-manager-operator");

export async function hasUpstreamOperator(cluster: ClusterReader): Promise<boolean> {
  return (await cluster.get(upstreamOperator)) !== undefined;
}

export async function refuseUpstreamOperator(cluster: ClusterReader, remedy: string): Promise<void> {
  if (!(await hasUpstreamOperator(cluster))) return;
  throw new Refusal(`${describeRef(upstreamOperator)} in the ${cluster.label} manages the same objects; ${remedy}`);
}

/**
 * Refuses a state that belongs to another cluster's controller, because pruning or deleting by that state would hit the
 * wrong objects. Returns the state to store.
 */
export async function refuseOtherCluster(settings: Settings, context: ObserveContext<State>): Promise<State> {
  const { runtime, state, inventory } = context;
  const clusterUid = settings.cluster === "second" ? await readClusterUid(hostedCluster(context)) : undefined;
  const elsewhere = inventory.find(({ cluster }) => cluster !== settings.cluster)?.cluster;
  if (!elsewhere && (state?.clusterUid ?? clusterUid) === clusterUid) return { clusterUid };

  const secret = describeRef(secretRef(settings.stateNamespace, `groundwork-${NAME}`));
  const hostedOwner = elsewhere ? "a hosted cluster" : "another hosted cluster";
  const owner = elsewhere === "runtime" ? "that cluster itself" : hostedOwner;
  const rebuilt = elsewhere ? "" : " If the cluster was rebuilt, delete that Secret instead; it holds no key.";
  throw new WrongCluster(
    `${secret} in the ${runtime.label} is the state of the controller of ${owner}. ` +
      `Give each cluster a ${BLOCK}.stateNamespace of its own.${rebuilt}`,
  );
}
