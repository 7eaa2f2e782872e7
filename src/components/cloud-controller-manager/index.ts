import type { Imports } from "../../../schemas/cloud-controller-manager/types.ts";
import { HOSTED_CLUSTER, type Component } from "../../operation/index.ts";
import { cloudConfigReconciler } from "./decide/cloud-config.ts";
import { describeFailure } from "./decide/failure.ts";
import { cloudOperatorReconciler } from "./decide/index.ts";
import { trustedCABundleReconciler } from "./decide/trusted-ca-bundle.ts";
import { deletion } from "./deletion.ts";
import { NAME, BLOCK } from "./names.ts";
import { observe, type Observed } from "./observe/index.ts";
import { configure, type Settings } from "./settings/index.ts";
import { platformFor } from "./settings/infrastructure.ts";
import { starter } from "./starter.ts";
import type { State } from "./state.ts";

export const cloudControllerManager: Component<Imports, Settings, Observed, State> = {
  name: NAME,
  block: BLOCK,
  starter,
  configure,
  clusters: { second: { ...HOSTED_CLUSTER, used: (imports) => imports[BLOCK].cluster === "hosted" } },
  home: ({ stateNamespace }) => ({ name: NAME, namespace: stateNamespace }),
  waves: ["cluster-operator", "configuration", "bindings", "workloads"],
  observe,
  decide: cloudOperatorReconciler,

  async validate(settings, findings) {
    const { namespace, infrastructure, cloudConfig, serviceNetwork = [], featureGates } = settings;
    const platform = platformFor(infrastructure);
    if (cloudConfig && infrastructure && platform) {
      const inputs = { platform, infrastructure, cloudConfig, serviceNetwork, featureGates: new Set(featureGates) };
      await cloudConfigReconciler(namespace, inputs, findings);
    }
    trustedCABundleReconciler(settings, findings);
  },

  deletion,
  status: { describeFailure },
};
