import type { V1Secret } from "@kubernetes/client-node";
import type { Infrastructure } from "../../../../schemas/cloud-controller-manager/types.ts";
import { secretRef, type Live } from "../../../kube/objects.ts";
import type { ClusterReader } from "../../../kube/reader.ts";
import type { ObserveContext } from "../../../operation/component.ts";
import type { ClusterRef } from "../../../operation/plan.ts";
import { hostedCluster } from "../../../operation/interface/hosted-cluster.ts";
import type { TlsSettings } from "../../../imports/tls-settings.ts";
import {
  importedSource,
  readSource,
  type CloudConfigInputs,
  type CloudConfigSource,
} from "../decide/cloud-config/index.ts";
import {
  configRef,
  infrastructureOf,
  readFeatureGates,
  readProxy,
  readServiceNetwork,
  readTls,
} from "./cluster-inputs.ts";
import type { InfrastructureObject, Proxy, Reading } from "./cluster-inputs.ts";
import { readClusterOperator, type ClusterOperatorLookup } from "../decide/status.ts";
import { checkCredentials, readReplacedCredentials } from "../decide/credentials.ts";
import { refuseOtherCluster, refuseUpstreamOperator } from "./guards.ts";
import { platformFor } from "../settings/infrastructure.ts";
import { imported } from "../settings/origin.ts";
import type { Platform } from "../objects/platform.ts";
import type { Settings } from "../settings/index.ts";
import type { State } from "../state.ts";

/** The inputs of a platform that has a controller, wherever each came from. */
export interface Inputs extends CloudConfigInputs {
  cloudConfig: CloudConfigSource;
  proxy: Proxy;
  tls: TlsSettings;
  liveCredentials: Live<V1Secret> | undefined;
}

export interface Observed {
  infrastructure: Infrastructure | undefined;
  inputs: Inputs | undefined;
  clusterOperator: ClusterOperatorLookup;
  inventory: readonly ClusterRef[];
  /** The Secrets that someone has put in the place of ours. */
  replaced: ClusterRef[];
  /** To be stored. */
  state: State;
}

export function targetCluster(settings: Settings, context: ObserveContext<unknown>): ClusterReader {
  return settings.cluster === "runtime" ? context.runtime : hostedCluster(context);
}

export async function observe(settings: Settings, context: ObserveContext<State>): Promise<Observed> {
  const { findings, inventory } = context;
  const cluster = targetCluster(settings, context);
  const complete = settings.infrastructure && settings.cloudConfig;
  const [state, replaced, live, clusterOperator] = await Promise.all([
    refuseOtherCluster(settings, context),
    readReplacedCredentials(context),
    complete ? undefined : cluster.get<InfrastructureObject>(configRef("Infrastructure")),
    readClusterOperator(cluster),
    refuseUpstreamOperator(cluster, "remove that operator first"),
  ]);
  const reading = { cluster, findings };
  const infrastructure = settings.infrastructure ?? (await infrastructureOf(live, reading));
  const platform = platformFor(infrastructure);
  if (!settings.infrastructure) checkCredentials(platform, settings.credentials, findings);
  const inputs =
    infrastructure && platform && (await readInputs(settings, { infrastructure, platform, live }, reading));
  return { infrastructure, inputs, clusterOperator, inventory, replaced, state };
}

async function readInputs(
  settings: Settings,
  {
    infrastructure,
    platform,
    live,
  }: { infrastructure: Infrastructure; platform: Platform; live?: InfrastructureObject },
  reading: Reading,
): Promise<Inputs> {
  const { cluster } = reading;
  const needs = (input: Platform["needs"][number]) => platform.needs.includes(input);
  const [cloudConfig, serviceNetwork, gates, proxy, tls, liveCredentials] = await Promise.all([
    settings.cloudConfig ? importedSource(settings.cloudConfig) : readSource(cluster, platform, live),
    settings.serviceNetwork ?? (needs("serviceNetwork") ? readServiceNetwork(reading) : []),
    importedGates(settings) ?? (needs("featureGates") ? readFeatureGates(settings.releaseVersion, reading) : []),
    importedProxy(settings) ?? readProxy(reading),
    settings.tls ?? readTls(reading),
    platform.credentials && cluster.get<V1Secret>(secretRef(settings.namespace, platform.credentials.name)),
  ]);
  return {
    infrastructure,
    platform,
    cloudConfig,
    serviceNetwork,
    featureGates: new Set(gates),
    proxy,
    tls,
    liveCredentials,
  };
}

export function importedGates({ featureGates }: Settings): string[] | undefined {
  return featureGates && Object.keys(featureGates).filter((name) => featureGates[name]);
}

export function importedProxy({ proxy }: Settings): Proxy | undefined {
  return proxy && { ...proxy, trustedCA: { text: proxy.trustedCA, origin: imported("proxy", "trustedCA") } };
}
