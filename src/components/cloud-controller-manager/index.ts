import type { Imports } from "../../../schemas/cloud-controller-manager/types.ts";
import { InputError } from "../../imports/findings.ts";
import type { Component } from "../../operation/component.ts";
import { CloudConfigReconciler, importedSource } from "./cloud-config-reconciler.ts";
import { CloudOperatorReconciler, type State } from "./cloud-operator-reconciler.ts";
import {
  clusterOperatorRef,
  ClusterOperatorStatusClient,
  readClusterOperator,
  type Step,
} from "./cluster-operator-status-client.ts";
import { platformFor } from "./infrastructure.ts";
import { componentName, importsBlock } from "./names.ts";
import {
  hasUpstreamOperator,
  importedGates,
  importedProxy,
  observe,
  refuseUpstreamOperator,
  targetCluster,
  type Observed,
} from "./observe.ts";
import { configure, type Settings } from "./settings.ts";
import { starter } from "./starter.ts";
import { TrustedCABundleReconciler } from "./trusted-ca-bundle-reconciler.ts";

/** The step that a fault in each field of the imports, or in the object read in its place, stops. */
const stepOfField: Record<string, Step> = {
  cloudConfig: "cloudConfig",
  serviceNetwork: "cloudConfig",
  systemTrustBundle: "trustBundle",
};

export const cloudControllerManager: Component<Imports, Settings, Observed, State> = {
  name: componentName,
  block: importsBlock,
  starter,
  configure,
  // After a move to the runtime cluster, the Target is still needed to prune what is left in the hosted one.
  secondCluster: ({ cloudControllerManager, hostedCluster }) =>
    cloudControllerManager.cluster === "hosted" || hostedCluster
      ? { path: ["hostedCluster"], label: "hosted cluster" }
      : undefined,
  home: ({ stateNamespace, namespace }) => ({ name: componentName, namespace: stateNamespace ?? namespace }),
  observe,
  decide: (settings, observed, at) => new CloudOperatorReconciler(settings, observed, at).reconcile(),

  async validate(settings, findings) {
    const { namespace, infrastructure, serviceNetwork = [], systemTrustBundle } = settings;
    const cloudConfig = settings.cloudConfig && importedSource(settings.cloudConfig);
    const platform = platformFor(infrastructure);
    if (cloudConfig && infrastructure && platform) {
      const inputs = { platform, infrastructure, serviceNetwork, featureGates: new Set(importedGates(settings)) };
      await new CloudConfigReconciler(namespace, findings).reconcile(cloudConfig, inputs);
    }
    new TrustedCABundleReconciler(namespace, findings).reconcile({
      cloudConfig,
      proxy: importedProxy(settings),
      systemTrustBundle,
    });
  },

  async planDeletion(settings, observation, { force }) {
    const cluster = targetCluster(settings, observation);
    if (!force)
      await refuseUpstreamOperator(cluster, "deleting them would stop its pods. Pass --force to delete anyway");
    const { live } = await readClusterOperator(cluster);
    const ours = live && !(await hasUpstreamOperator(cluster));
    // The ClusterOperator of a first run that failed is in no inventory.
    return { alsoRemove: ours ? [{ cluster: settings.cluster, ref: clusterOperatorRef }] : [] };
  },

  async describeFailure(settings, observation, error) {
    const cluster = targetCluster(settings, observation);
    const [foreign, clusterOperator] = await Promise.all([hasUpstreamOperator(cluster), readClusterOperator(cluster)]);
    if (foreign) return [];
    const findings = error.cause instanceof InputError ? error.cause.findings : [];
    const failed = findings.flatMap(({ path }) => stepOfField[String(path[1])] ?? []);
    const status = new ClusterOperatorStatusClient(settings, clusterOperator, observation.now);
    return [...status.object("created"), ...status.write(status.degraded(error.message, failed))];
  },
};
