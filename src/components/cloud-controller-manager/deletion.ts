import { configMapRef } from "../../kube/index.ts";
import type { DeletionRules } from "../../operation/index.ts";
import { CLOUD_CONFIG_MAP } from "./names.ts";
import { clusterOperatorRef, readClusterOperator } from "./observe/cluster-operator.ts";
import { hasUpstreamOperator, refuseOtherCluster, refuseUpstreamOperator } from "./observe/guards.ts";
import { targetCluster } from "./observe/index.ts";
import type { Settings } from "./settings/index.ts";
import type { State } from "./state.ts";

export const deletion: DeletionRules<Settings, State> = {
  async traces(settings, context) {
    // Even with `--force`, nothing is deleted if the state belongs to another cluster.
    await refuseOtherCluster(settings, context);
    return [{ cluster: settings.cluster, ref: configMapRef(settings.namespace, CLOUD_CONFIG_MAP) }];
  },

  guard: (settings, context) =>
    refuseUpstreamOperator(
      targetCluster(settings, context),
      "deleting those objects would stop that operator's pods. Pass --force to delete anyway",
    ),

  // If the first run failed, its ClusterOperator is not in the inventory, so it is named here.
  async plan(settings, context) {
    const target = targetCluster(settings, context);
    const [{ live }, foreign] = await Promise.all([readClusterOperator(target), hasUpstreamOperator(target)]);
    const removal = { cluster: settings.cluster, ref: clusterOperatorRef, unmarked: true };
    return { alsoRemove: live && !foreign ? [removal] : [] };
  },
};
