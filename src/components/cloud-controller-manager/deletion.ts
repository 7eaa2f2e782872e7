import type { DeleteOptions, Observation } from "../../operation/component.ts";
import type { Deletion } from "../../operation/plan.ts";
import { clusterOperatorRef, readClusterOperator } from "./cluster-operator-status-client.ts";
import { hasUpstreamOperator, refuseUpstreamOperator } from "./guards.ts";
import { targetCluster } from "./observe.ts";
import type { Settings } from "./settings.ts";
import type { State } from "./state.ts";

export async function planDeletion(
  settings: Settings,
  observation: Observation<State>,
  { force }: DeleteOptions,
): Promise<Deletion<State>> {
  const cluster = targetCluster(settings, observation);
  if (!force) await refuseUpstreamOperator(cluster, "deleting them would stop its pods. Pass --force to delete anyway");
  const { live } = await readClusterOperator(cluster);
  const ours = live && !(await hasUpstreamOperator(cluster));
  // The ClusterOperator of a first run that failed is in no inventory.
  return { alsoRemove: ours ? [{ cluster: settings.cluster, ref: clusterOperatorRef }] : [] };
}
