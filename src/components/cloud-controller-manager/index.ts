import type { Imports } from "../../../schemas/cloud-controller-manager/types.ts";
import type { Component } from "../../operation/component.ts";
import { HOSTED_CLUSTER } from "../../operation/interface/hosted-cluster.ts";
import { CloudConfigReconciler, importedSource } from "./decide/cloud-config/index.ts";
import { CloudOperatorReconciler } from "./decide/index.ts";
import { planDeletion } from "./deletion.ts";
import { describeFailure } from "./decide/failure.ts";
import { platformFor } from "./settings/infrastructure.ts";
import { NAME, BLOCK } from "./names.ts";
import { importedGates, importedProxy, observe, type Observed } from "./observe/index.ts";
import { configure, type Settings } from "./settings/index.ts";
import { starter } from "./starter.ts";
import type { State } from "./state.ts";
import { TrustedCABundleReconciler } from "./decide/trusted-ca-bundle.ts";

export const cloudControllerManager: Component<Imports, Settings, Observed, State> = {
  name: NAME,
  block: BLOCK,
  starter,
  configure,
  clusters: { hosted: { ...HOSTED_CLUSTER, used: (imports) => imports[BLOCK].cluster === "hosted" } },
  home: ({ stateNamespace }) => ({ name: NAME, namespace: stateNamespace }),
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

  planDeletion,
  describeFailure,
};
