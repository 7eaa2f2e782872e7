import type { V1Secret } from "@kubernetes/client-node";
import type { TrustStep } from "../../../credentials/index.ts";
import type { KubeObject, Manifest, OwnerReference } from "../../../kube/objects.ts";
import { NOT_YET_KNOWN, type Desired, type LiveObjects } from "../../../operation/plan.ts";
import { bundleOf, expiryOf } from "../../../pki/index.ts";
import { inRuntime, inHosted } from "../../../operation/desired.ts";
import { ownedBy, ownerReference, secret, serviceAccount } from "../../../manifests/objects.ts";
import type { TlsSettings } from "../../../imports/tls-settings.ts";
import { leavesOf, type LeafId } from "../settings/leaves.ts";
import type { Certificates } from "../decide/certificates.ts";
import type { Expiries } from "../decide/status.ts";
import type { ManagedProxyConfigurationReconciler } from "../decide/index.ts";
import { saysTheSame } from "../settings/resource.ts";
import { AGENT_CA_SECRET, CONFIGURATION_KIND, PROXY_API, SERVER_CA_SECRET, SERVICE_ACCOUNT } from "../names.ts";
import { agentDeployment, agentServices } from "./agent.ts";
import { serverDeployment, serverSupport } from "./server.ts";
import type { Resolution } from "../decide/resolvers.ts";

/** Not `NOT_YET_KNOWN`: what a Secret holds is masked wherever it appears. */
const UNSIGNED = "(issued once the load balancer has an address)";

/** All that one stage is built from, besides what the clusters supply on the way. */
export interface StageInput {
  reconciler: ManagedProxyConfigurationReconciler;
  certificates: Certificates;
  step: TrustStep<LeafId>;
  tls: TlsSettings;
  resolution: Resolution;
  /** The agent runs on the hub, in the server's namespace. */
  agentBesideServer: boolean;
  now: Date;
}

export interface Rendering {
  /** What the pods of both clusters mount and run as. */
  support: Desired[];
  server: Desired;
  agent: Desired[];
  expiries: Expiries;
}

export function holdsStatus({ reconciler }: StageInput): boolean {
  const { fromConfiguration, recordConfiguration } = reconciler.settings.block;
  return fromConfiguration || recordConfiguration;
}

/** The configuration as the owner of the hub's objects, and its generation. In a preview it may not exist yet. */
export function holderOf(input: StageInput, live: LiveObjects): { owner?: OwnerReference; generation?: number } {
  if (!holdsStatus(input)) return {};
  const { configuration, settings } = input.reconciler;
  const { name, fromConfiguration } = settings.block;
  const resource = input.reconciler.configurationGetter(live);
  const { uid = NOT_YET_KNOWN, generation = 0 } = resource?.metadata ?? {};
  const unwritten = !resource || (live.preview && !fromConfiguration && !saysTheSame(resource, configuration));
  const metadata = { name, uid, resourceVersion: "" };
  return {
    owner: ownerReference({ apiVersion: PROXY_API, kind: CONFIGURATION_KIND, metadata }),
    generation: unwritten ? generation + 1 : generation,
  };
}

/** The objects that depend on the configuration's UID or on the entry point's address. */
export async function render(input: StageInput, live: LiveObjects): Promise<Rendering> {
  const { reconciler, certificates, step, tls } = input;
  const { configuration, settings } = reconciler;
  const { block } = settings;
  const { owner, generation } = holderOf(input, live);
  const address = reconciler.address(live);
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
  { reconciler: { configuration, settings }, step, resolution, agentBesideServer }: StageInput,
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
