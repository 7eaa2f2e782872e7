import { configMapRef } from "../../kube/index.ts";
import type { DeletionRules } from "../../operation/index.ts";
import { clusterOperatorRef, readClusterOperator } from "./observe/cluster-operator.ts";
import { hasUpstreamOperator, refuseOtherCluster, refuseUpstreamOperator } from "./observe/guards.ts";
import { CLOUD_CONFIG_MAP } from "./names.ts";
import { targetCluster } from "./observe/index.ts";
import type { Settings } from "./settings/index.ts";
import type { State } from "./state.ts";

export const deletion: DeletionRules<Settings, State> = {
  async traces(settings, context) {
    // Not even `--force` deletes by another cluster's state.
    await refuseOtherCluster(settings, context);
    return [{ cluster: settings.cluster, ref: configMapRef(settings.namespace, CLOUD_CONFIG_MAP) }];
  },

  guard: (settings, context) =>
    refuseUpstreamOperator(
      targetCluster(settings, context),
      "deleting them would stop its pods. Pass --force to delete anyway",
    ),

  // The ClusterOperator of a first run that failed is in no inventory.
  async plan(settings, context) {
    const target = targetCluster(settings, context);
    const [{ live }, foreign] = await Promise.all([readClusterOperator(target), hasUpstreamOperator(target)]);
    const removal = { cluster: settings.cluster, ref: clusterOperatorRef, unmarked: true };
    return { alsoRemove: live && !foreign ? [removal] : [] };
  },
};
