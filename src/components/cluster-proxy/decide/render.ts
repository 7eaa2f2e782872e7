import type { V1Secret, V1Service } from "@kubernetes/client-node";
import type { TrustStep } from "../../../credentials/index.ts";
import { refOf, type KubeObject, type Manifest, type OwnerReference } from "../../../kube/index.ts";
import { ownedBy, ownerReference, secret, serviceAccount } from "../../../manifests/index.ts";
import { inHosted, inRuntime, NOT_YET_KNOWN, type Desired, type LiveObjects } from "../../../operation/index.ts";
import { bundleOf, expiryOf } from "../../../pki/index.ts";
import { AGENT_CA_SECRET, CONFIGURATION_KIND, PROXY_API, SERVER_CA_SECRET, SERVICE_ACCOUNT } from "../names.ts";
import { agentDeployment, agentServices } from "../objects/agent.ts";
import { serverDeployment, serverSupport } from "../objects/server.ts";
import { loadBalancerAddress, loadBalancerService } from "../objects/services.ts";
import type { LiveProxy } from "../observe/index.ts";
import type { Settings } from "../settings/index.ts";
import { leavesOf, type LeafId } from "../settings/leaves.ts";
import { configurationRef, matchesConfiguration, type ManagedProxyConfiguration } from "../settings/resource.ts";
import type { ServerTls } from "../settings/tls.ts";
import type { Certificates } from "./certificates.ts";
import type { Resolution } from "./resolvers.ts";
import type { Expiries } from "./status.ts";

/** This cannot be `NOT_YET_KNOWN`: a Secret's value is masked wherever it appears, so that text would be masked too. */
const UNSIGNED = "(issued once the load balancer has an address)";

/** The inputs of one stage, except for the values that the clusters supply during the run. */
export interface StageInput {
  settings: Settings;
  proxy: LiveProxy;
  certificates: Certificates;
  step: TrustStep<LeafId>;
  tls: ServerTls;
  resolution: Resolution;
  now: Date;
}

export interface Rendering {
  /** The Secrets, ServiceAccounts, roles and Services that the pods of both clusters need. */
  support: Desired[];
  server: Desired;
  agent: Desired[];
  expiries: Expiries;
}

/** The address that agents connect to. Undefined for `PortForward`, and while the load balancer has no address. */
export function addressOf({ configuration, balancer }: LiveProxy, live?: LiveObjects): string | undefined {
  if (configuration.entrypoint.type === "Hostname") return configuration.entrypoint.hostname;
  const service = loadBalancerService(configuration);
  return service && loadBalancerAddress(live?.get<V1Service>("runtime", refOf(service)) ?? balancer);
}

/** An owner reference to the ManagedProxyConfiguration, and its generation. In a preview, it may not exist yet. */
export function configurationOwner(
  { settings, proxy }: StageInput,
  live: LiveObjects,
): { owner?: OwnerReference; generation?: number } {
  if (!settings.resource) return {};
  const { name, fromConfiguration } = settings.block;
  const resource = live.get<ManagedProxyConfiguration>("runtime", configurationRef(name)) ?? proxy.resource;
  const { uid = NOT_YET_KNOWN, generation = 0 } = resource?.metadata ?? {};
  const unwritten =
    !resource || (live.preview && !fromConfiguration && !matchesConfiguration(resource, proxy.configuration));
  const metadata = { name, uid, resourceVersion: "" };
  return {
    owner: ownerReference({ apiVersion: PROXY_API, kind: CONFIGURATION_KIND, metadata }),
    generation: unwritten ? generation + 1 : generation,
  };
}

/** The objects that depend on the configuration's UID or on the entry point's address. */
export async function render(input: StageInput, live: LiveObjects): Promise<Rendering> {
  const { settings, proxy, certificates, step, tls } = input;
  const { configuration } = proxy;
  const { block } = settings;
  const { owner, generation } = configurationOwner(input, live);
  const address = addressOf(proxy, live);
  const awaitsAddress = address === undefined && configuration.entrypoint.type === "LoadBalancerService";
  if (awaitsAddress && !live.preview) throw new Error("the load balancer has lost its address; run again");

  const leaves = await Promise.all(
    leavesOf(configuration, block, address).map(async (leaf) => ({
      ...leaf,
      pair: await certificates.sign(leaf, step),
    })),
  );
  const leafSecret = (wanted: LeafId): Manifest<V1Secret> => {
    const leaf = leaves.find(({ id }) => id === wanted);
    if (!leaf) throw new Error(`no certificate ${wanted} was planned`);
    const unknown = awaitsAddress && Object.hasOwn(configuration.secretNames, wanted);
    const { crt, key } = unknown ? { crt: UNSIGNED, key: UNSIGNED } : leaf.pair;
    const { name, namespace } = leaf.ref;
    return secret({ name, namespace }, { "tls.crt": crt, "tls.key": key }, "kubernetes.io/tls");
  };

  const ca = secret({ name: SERVER_CA_SECRET, namespace: configuration.namespace }, { "ca.crt": step.trusted });
  const secrets = { ca, proxyServer: leafSecret("proxyServer"), agentServer: leafSecret("agentServer") };
  const server = { block, configuration, tls, generation, secrets };
  const onHub = (object: KubeObject) => inRuntime(ownedBy(object, owner));
  const hubLeaves = leaves.filter(({ cluster }) => cluster === "runtime").map(({ id }) => leafSecret(id));
  const agent = renderAgent(input, address ?? NOT_YET_KNOWN, () => leafSecret("agentClient"));
  return {
    support: [...[ca, ...hubLeaves, ...serverSupport(server)].map(onHub), ...agent.support],
    server: onHub(serverDeployment(server)),
    agent: agent.deployment,
    expiries: Object.fromEntries(leaves.map(({ id, pair }) => [id, expiryOf(pair.crt)])),
  };
}

function renderAgent(
  { settings, proxy: { configuration, agentBesideServer }, step, resolution }: StageInput,
  address: string,
  clientSecret: () => Manifest<V1Secret>,
): Record<"support" | "deployment", Desired[]> {
  const { block, proxyAuthorities } = settings;
  if (!block.agent) return { support: [], deployment: [] };
  const { namespace } = block.agent;
  const trusted = bundleOf(step.trusted, block.agent.proxy?.httpsProxy ? proxyAuthorities : undefined);
  const secrets = { ca: secret({ name: AGENT_CA_SECRET, namespace }, { "ca.crt": trusted }), client: clientSecret() };
  const agent = { block, agent: block.agent, configuration, address, routes: resolution.routes, secrets };
  // In the server's namespace, the agent shares the server's ServiceAccount, which has the same name.
  const account = agentBesideServer ? [] : [serviceAccount({ name: SERVICE_ACCOUNT, namespace })];
  return {
    support: [...account, secrets.ca, secrets.client, ...agentServices(agent)].map((object) => inHosted(object)),
    deployment: [inHosted(agentDeployment(agent))],
  };
}
