import type { V1Secret, V1Service } from "@kubernetes/client-node";
import type { TrustStep } from "../../../credentials/index.ts";
import { refOf, type KubeObject, type Manifest, type OwnerReference } from "../../../kube/index.ts";
import { ownedBy, ownerReference, secret, serviceAccount } from "../../../manifests/index.ts";
import { inHosted, inRuntime, NOT_YET_KNOWN, type Desired, type LiveObjects } from "../../../operation/index.ts";
import { bundleOf, expiryOf } from "../../../pki/index.ts";
import { leavesOf, type LeafId } from "../settings/leaves.ts";
import type { Certificates } from "../decide/certificates.ts";
import type { Expiries } from "../decide/status.ts";
import type { LiveProxy } from "../observe/index.ts";
import type { Settings } from "../settings/index.ts";
import { configurationRef, saysTheSame, type ManagedProxyConfiguration } from "../settings/resource.ts";
import { AGENT_CA_SECRET, CONFIGURATION_KIND, PROXY_API, SERVER_CA_SECRET, SERVICE_ACCOUNT } from "../names.ts";
import type { ServerTls } from "../settings/tls.ts";
import { agentDeployment, agentServices } from "./agent.ts";
import { serverDeployment, serverSupport } from "./server.ts";
import { loadBalancerAddress, loadBalancerService } from "./services.ts";
import type { Resolution } from "../decide/resolvers.ts";

/** Not `NOT_YET_KNOWN`: what a Secret holds is masked wherever it appears. */
const UNSIGNED = "(issued once the load balancer has an address)";

/** All that one stage is built from, besides what the clusters supply on the way. */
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
  /** What the pods of both clusters mount and run as. */
  support: Desired[];
  server: Desired;
  agent: Desired[];
  expiries: Expiries;
}

/** What agents dial. Undefined for `PortForward`, and while the load balancer has no address. */
export function addressOf({ configuration, balancer }: LiveProxy, live?: LiveObjects): string | undefined {
  if (configuration.entrypoint.type === "Hostname") return configuration.entrypoint.hostname;
  const service = loadBalancerService(configuration);
  return service && loadBalancerAddress(live?.get<V1Service>("runtime", refOf(service)) ?? balancer);
}

/** The configuration as the owner of the hub's objects, and its generation. In a preview it may not exist yet. */
export function holderOf(
  { settings, proxy }: StageInput,
  live: LiveObjects,
): { owner?: OwnerReference; generation?: number } {
  if (!settings.resource) return {};
  const { name, fromConfiguration } = settings.block;
  const resource = live.get<ManagedProxyConfiguration>("runtime", configurationRef(name)) ?? proxy.resource;
  const { uid = NOT_YET_KNOWN, generation = 0 } = resource?.metadata ?? {};
  const unwritten = !resource || (live.preview && !fromConfiguration && !saysTheSame(resource, proxy.configuration));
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
  const { owner, generation } = holderOf(input, live);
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
  // Beside the server, the account of that name is the server's.
  const account = agentBesideServer ? [] : [serviceAccount({ name: SERVICE_ACCOUNT, namespace })];
  return {
    support: [...account, secrets.ca, secrets.client, ...agentServices(agent)].map((object) => inHosted(object)),
    deployment: [inHosted(agentDeployment(agent))],
  };
}
