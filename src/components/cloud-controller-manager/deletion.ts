import type { DeleteOptions, ObserveContext } from "../../operation/component.ts";
import type { Deletion } from "../../operation/plan.ts";
import { configMapRef } from "../../kube/objects.ts";
import { checkInventory } from "../common/ownership.ts";
import { clusterOperatorRef, readClusterOperator } from "./observe/cluster-operator.ts";
import { readReplacedCredentials } from "./observe/guards.ts";
import { hasUpstreamOperator, refuseOtherCluster, refuseUpstreamOperator } from "./observe/guards.ts";
import { CLOUD_CONFIG_MAP } from "./names.ts";
import { targetCluster } from "./observe/index.ts";
import type { Settings } from "./settings/index.ts";
import type { State } from "./state.ts";

/** The inventory and the ClusterOperator go. Not even `--force` deletes by another cluster's state. */
export async function planDeletion(
  settings: Settings,
  context: ObserveContext<State>,
  options: DeleteOptions,
): Promise<Deletion<State>> {
  const { cluster, namespace } = settings;
  const target = targetCluster(settings, context);
  await refuseOtherCluster(settings, context);
  if (!options.force) {
    await refuseUpstreamOperator(target, "deleting them would stop its pods. Pass --force to delete anyway");
  }
  const [{ live }, foreign, spare] = await Promise.all([
    readClusterOperator(target),
    hasUpstreamOperator(target),
    readReplacedCredentials(context),
    checkInventory(context, [{ cluster, ref: configMapRef(namespace, CLOUD_CONFIG_MAP) }], options),
  ]);
  // The ClusterOperator of a first run that failed is in no inventory.
  return { spare, alsoRemove: live && !foreign ? [{ cluster, ref: clusterOperatorRef, unmarked: true }] : [] };
}
