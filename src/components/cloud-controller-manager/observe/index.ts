import type { V1Secret } from "@kubernetes/client-node";
import type { Infrastructure } from "../../../../schemas/cloud-controller-manager/types.ts";
import type { TlsSettings } from "../../../imports/index.ts";
import { secretRef, type ClusterReader, type Live } from "../../../kube/index.ts";
import { hostedCluster, type ClusterRef, type ObserveContext } from "../../../operation/index.ts";
import type { Platform } from "../objects/platform.ts";
import type { Settings } from "../settings/index.ts";
import { checkCredentials, platformFor } from "../settings/infrastructure.ts";
import type { CloudConfigSource, Proxy } from "../settings/origin.ts";
import type { State } from "../state.ts";
import { configRef, infrastructureOf, readCloudConfig, readFeatureGates } from "./cluster-inputs.ts";
import { readProxy, readServiceNetwork, readTls, type InfrastructureObject } from "./cluster-inputs.ts";
import { readClusterOperator, type ClusterOperator } from "./cluster-operator.ts";
import { refuseOtherCluster, refuseUpstreamOperator } from "./guards.ts";

/** The inputs of a platform that has a controller, each from the imports or from the cluster. */
export interface Inputs {
  platform: Platform;
  infrastructure: Infrastructure;
  cloudConfig: CloudConfigSource;
  serviceNetwork: readonly string[];
  featureGates: ReadonlySet<string>;
  proxy: Proxy;
  tls: TlsSettings;
  liveCredentials: Live<V1Secret> | undefined;
}

export interface Observed {
  infrastructure: Infrastructure | undefined;
  inputs?: Inputs;
  clusterOperator: ClusterOperator;
  inventory: readonly ClusterRef[];
  /** The state to store. */
  state: State;
}

export function targetCluster(settings: Settings, context: ObserveContext<unknown>): ClusterReader {
  return settings.cluster === "runtime" ? context.runtime : hostedCluster(context);
}

export async function observe(settings: Settings, context: ObserveContext<State>): Promise<Observed> {
  const { findings, inventory } = context;
  const cluster = targetCluster(settings, context);
  const hasAllInImports = settings.infrastructure && settings.cloudConfig;
  const [state, live, clusterOperator] = await Promise.all([
    refuseOtherCluster(settings, context),
    hasAllInImports ? undefined : cluster.get<InfrastructureObject>(configRef("Infrastructure")),
    readClusterOperator(cluster),
    refuseUpstreamOperator(cluster, "remove that operator first"),
  ]);
  const reading = { cluster, findings };
  const infrastructure = settings.infrastructure ?? (await infrastructureOf(live, reading));
  const platform = platformFor(infrastructure);
  const observed = { infrastructure, clusterOperator, inventory, state };
  if (!infrastructure || !platform) return observed;

  if (!settings.infrastructure) checkCredentials(platform, settings.credentials, findings);
  const needs = (input: Platform["needs"][number]) => platform.needs.includes(input);
  const [cloudConfig, serviceNetwork, gates, proxy, tls, liveCredentials] = await Promise.all([
    settings.cloudConfig ?? readCloudConfig(platform, live, reading),
    settings.serviceNetwork ?? (needs("serviceNetwork") ? readServiceNetwork(reading) : []),
    settings.featureGates ?? (needs("featureGates") ? readFeatureGates(settings.releaseVersion, reading) : []),
    settings.proxy ?? readProxy(reading),
    settings.tls ?? readTls(reading),
    platform.credentials && cluster.get<V1Secret>(secretRef(settings.namespace, platform.credentials.name)),
  ]);
  const featureGates = new Set(gates);
  const inputs = { infrastructure, platform, cloudConfig, serviceNetwork, featureGates, proxy, tls, liveCredentials };
  return { ...observed, inputs };
}
