import { allNamed } from "../../kube/index.ts";
import type { ObserveContext } from "../../operation/index.ts";
import { observeControlPlane, type LiveControlPlane } from "./control-plane/index.ts";
import { observeEtcd, type LiveEtcd } from "./etcd/index.ts";
import { observeClusterCopy } from "./keys/cluster-copy.ts";
import { observeKubeApiServer, readTokenSigner, type LiveKubeApiServer } from "./kube-apiserver/index.ts";
import { observeFormerInstallation, type FormerInstallation } from "./migration/index.ts";
import type { Settings } from "./settings.ts";
import type { GardenerState } from "./state.ts";

export interface LiveGarden {
  etcd: LiveEtcd | undefined;
  kubeApiServer: LiveKubeApiServer | undefined;
}

export interface Observed extends LiveGarden {
  state: GardenerState | undefined;
  controlPlane: LiveControlPlane;
  former: FormerInstallation;
  /** The text of the cluster's copy of the sealed exports. */
  sealedCopy?: string;
}

export function observeGarden(
  { etcd, kubeApiServer }: Settings,
  context: ObserveContext<GardenerState>,
): Promise<LiveGarden> {
  return allNamed({
    etcd: etcd && observeEtcd(etcd, context),
    kubeApiServer: kubeApiServer && observeKubeApiServer(kubeApiServer, context),
  });
}

export async function observe(settings: Settings, context: ObserveContext<GardenerState>): Promise<Observed> {
  const { runtime, state } = context;
  const controlPlane = observeControlPlane(settings, context, {
    readTokenSigner: settings.kubeApiServer && (() => readTokenSigner(runtime, state?.virtualGarden)),
  });
  const { garden, ...rest } = await allNamed({
    controlPlane,
    garden: observeGarden(settings, context),
    former: observeFormerInstallation(settings, context, controlPlane),
    sealedCopy: observeClusterCopy(settings, context),
  });
  return { state, ...garden, ...rest };
}
