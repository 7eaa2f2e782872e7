import type { V1ConfigMap, V1Deployment, V1Secret, V1Service } from "@kubernetes/client-node";
import { InputError } from "../../../imports/index.ts";
import { configMapRef, deploymentRef, describeRef, refOf, secretRef, secretText } from "../../../kube/index.ts";
import type { Live } from "../../../kube/index.ts";
import { isListed, type Loss, type ObserveContext } from "../../../operation/index.ts";
import { BLOCK, SERVER_CA_SECRET } from "../names.ts";
import { loadBalancerService } from "../objects/services.ts";
import type { Settings } from "../settings/index.ts";
import { leavesOf, type Leaf, type LeafId } from "../settings/leaves.ts";
import type { Configuration } from "../settings/model.ts";
import { configurationRef, readConfiguration, type ManagedProxyConfiguration } from "../settings/resource.ts";
import { TLS_PROFILE } from "../settings/tls.ts";
import type { State } from "../state.ts";
import { observeDroppedBalancers } from "./dropped-balancers.ts";
import { checkAgentCluster, isSameCluster, refuseBesideAddonManager } from "./guards.ts";
import { readResolvers, type Resolvers } from "./resolvers.ts";
import { readSignerSecret, type SignerSecret } from "./signer-secret.ts";

/** The proxy's live objects, and the configuration that they should follow. */
export interface LiveProxy {
  configuration: Configuration;
  /** The ManagedProxyConfiguration, if it is the input or we record one. */
  resource: Live<ManagedProxyConfiguration> | undefined;
  /** Whether an earlier run applied the ManagedProxyConfiguration. */
  recorded: boolean;
  signerSecret: SignerSecret;
  /** The CA bundle in the server's CA Secret. */
  trusted: string | undefined;
  leafSecrets: Partial<Record<LeafId, Live<V1Secret>>>;
  deployment: Live<V1Deployment> | undefined;
  /** The load balancer, if that is the entry point. */
  balancer: Live<V1Service> | undefined;
  tlsProfile: Live<V1ConfigMap> | undefined;
  /** The agent runs on the hub, in the server's namespace. */
  agentBesideServer: boolean;
  /** The agent's entry for the state. */
  agent: State["agent"];
  state: State | undefined;
}

export interface Observed {
  proxy: LiveProxy;
  resolvers: Resolvers;
  losses: Loss[];
}

export async function observe(settings: Settings, context: ObserveContext<State>): Promise<Observed> {
  const [proxy, resolvers] = await Promise.all([
    readProxy(settings, context),
    readResolvers(settings.block, context),
    refuseBesideAddonManager(context.runtime),
  ]);
  return { proxy, resolvers, losses: await observeDroppedBalancers(proxy.configuration, context) };
}

export async function readProxy(settings: Settings, context: ObserveContext<State>): Promise<LiveProxy> {
  const { block } = settings;
  const { runtime, clusters, inventory, state } = context;
  const configuration = await configurationOf(settings, context);
  const { namespace } = configuration;
  const service = loadBalancerService(configuration);
  const ref = configurationRef(block.name);
  const [resource, signerSecret, ca, leafSecrets, deployment, balancer, tlsProfile, agentBesideServer, agent] =
    await Promise.all([
      settings.resource && runtime.get<ManagedProxyConfiguration>(ref),
      readSignerSecret(block, context),
      runtime.get<V1Secret>(secretRef(namespace, SERVER_CA_SECRET)),
      readLeafSecrets(leavesOf(configuration, block), context),
      runtime.get<V1Deployment>(deploymentRef(namespace, block.name)),
      service && runtime.get<V1Service>(refOf(service)),
      settings.tls ? undefined : runtime.get<V1ConfigMap>(configMapRef(block.namespace, TLS_PROFILE)),
      block.agent?.namespace === namespace && clusters.second !== undefined && isSameCluster(runtime, clusters.second),
      checkAgentCluster(context, block.agent),
    ]);
  return {
    configuration,
    resource,
    recorded: isListed(inventory, { cluster: "runtime", ref }),
    signerSecret,
    trusted: secretText(ca, "ca.crt"),
    leafSecrets,
    deployment,
    balancer,
    tlsProfile,
    agentBesideServer,
    agent,
    state,
  };
}

/** The configuration from the imports, or else from the hub's ManagedProxyConfiguration. */
export async function configurationOf(
  { configuration, block }: Settings,
  { findings, runtime }: ObserveContext<State>,
): Promise<Configuration> {
  if (configuration) return configuration;
  const ref = configurationRef(block.name);
  const live = await runtime.get<ManagedProxyConfiguration>(ref);
  if (!live || live.metadata.deletionTimestamp) {
    const message = `${describeRef(ref)} ${live ? "is being deleted" : "does not exist"} in the ${runtime.label}`;
    findings.error([BLOCK, "fromConfiguration"], message);
    throw new InputError(findings.errors);
  }
  const found = readConfiguration(live, block, findings);
  findings.throwIfErrors();
  return found;
}

export async function readLeafSecrets(
  leaves: readonly Leaf[],
  { clusters }: ObserveContext<State>,
): Promise<LiveProxy["leafSecrets"]> {
  const read = async ({ id, cluster, ref }: Leaf) => [id, await clusters[cluster]?.get<V1Secret>(ref)] as const;
  return Object.fromEntries(await Promise.all(leaves.map(read)));
}
