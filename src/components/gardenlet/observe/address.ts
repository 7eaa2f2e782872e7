// Which address of a landscape's garden the gardenlet gets, and which one it passes on to extensions and ManagedSeeds.
import type { V1ConfigMap } from "@kubernetes/client-node";
import {
  GARDEN_ADDRESS,
  PUBLISHED_ROOT_CA,
  type Exposure,
  type PublishedAddress,
} from "../../../gardener-api/index.ts";
import { DocumentError, formatPath, parseYaml, valueAt } from "../../../imports/index.ts";
import { handshakeFailure } from "../../../kube/index.ts";
import { NOT_YET_KNOWN, Refusal } from "../../../operation/index.ts";
import { CLUSTER_ADDRESS_FIELD, hostOf } from "../settings/address.ts";
import type { Settings } from "../settings/index.ts";
import { readKubeconfig } from "./access.ts";
import { gardenOf, type Context, type Installation } from "./installation.ts";

/** Defaults for what the imports leave out. */
export interface Addresses {
  /** For the gardenlet's own kubeconfig. */
  server?: string;
  /** For `gardenClusterAddress`. */
  clusterAddress?: string;
  pending?: string;
}

export interface AddressFacts {
  exposure: Exposure;
  /** The garden's outside URL under its own CA. */
  wanted: string | undefined;
  /** The host names and IP addresses that lead to the garden after this run. */
  hosts: readonly string[];
  /** The addresses of a gardenlet that is installed already. */
  running: Pick<Addresses, "server" | "clusterAddress"> | undefined;
  /** Why the garden does not answer at this URL, if it does not. */
  tryServer(url: string): Promise<string | undefined>;
}

const NO_OWN_NAME =
  "The garden's only outside name is sni.hostname, and a renewal of that certificate under another CA would lock the gardenlet out. Set virtualGarden.kubeAPIServer.dnsAccessDomain";

/**
 * Why the clients of `former` cannot move to `wanted` yet: its DNS record may be missing. Without `former`, they use
 * the garden's Service. They move at once if `former` no longer leads to the garden.
 */
async function obstacle(facts: AddressFacts, former: string | undefined, wanted: string): Promise<string | undefined> {
  const stillWorks = former === undefined || facts.hosts.includes(hostOf(former) ?? "");
  return former !== wanted && stillWorks ? facts.tryServer(wanted) : undefined;
}

/** A gardenlet in the runtime cluster keeps using the garden's Service. */
async function inRuntimeCluster(seed: string, facts: AddressFacts): Promise<Addresses> {
  const { wanted, running, exposure } = facts;
  if (wanted === undefined) return {};
  const former = running?.clusterAddress;
  const field = formatPath(CLUSTER_ADDRESS_FIELD);
  const stay = (reason: string): Addresses => ({
    clusterAddress: facts.hosts.includes(hostOf(former ?? "") ?? "") ? former : undefined,
    pending: `Extensions and ManagedSeeds of the Seed ${seed} do not get the garden's address ${wanted} yet: ${reason}`,
  });
  if (exposure.isRestricted && former !== wanted) {
    return stay(
      `loadBalancerSourceRanges may shut out this cluster's pods. Set ${field} to an address that they reach.`,
    );
  }
  const failure = running && (await obstacle(facts, former, wanted));
  return failure === undefined
    ? { clusterAddress: wanted }
    : stay(`it does not answer (${failure}). Create its DNS record and run again, or set ${field}.`);
}

async function inOtherCluster(seed: string, facts: AddressFacts): Promise<Addresses> {
  const { wanted, running, exposure } = facts;
  const former = running?.server;
  if (wanted === undefined) {
    const cause = exposure.isAssigned
      ? "The garden has not published its address. Run reconcile for the control plane"
      : NO_OWN_NAME;
    if (former === undefined) throw new Refusal(`${cause}, or set gardenServer.`);
    return { ...running, pending: `The gardenlet of ${seed} stays at ${former}. ${cause}, or set gardenServer.` };
  }
  const failure = former && (await obstacle(facts, former, wanted));
  if (failure === undefined) return { server: wanted, clusterAddress: wanted };
  return {
    ...running,
    pending: `The gardenlet of ${seed} stays at ${former}, because ${wanted} does not answer (${failure}). Create its DNS record and run again, or set gardenServer.`,
  };
}

export async function chooseAddresses(settings: Settings, facts: AddressFacts): Promise<Addresses> {
  const { seed, imports, server, besideControlPlane } = settings;
  if (imports.componentConfiguration.gardenClientConnection.gardenClusterAddress !== undefined) return {};
  if (besideControlPlane) return inRuntimeCluster(seed, facts);
  // The extensions of this Seed reach what its gardenlet reaches, and perhaps no other name.
  return server === undefined ? inOtherCluster(seed, facts) : { clusterAddress: server };
}

/** Someone may have damaged the live configuration, and the run repairs that. */
function clusterAddressIn(configuration = ""): string | undefined {
  try {
    const address = valueAt(parseYaml(configuration), CLUSTER_ADDRESS_FIELD.slice(1));
    return typeof address === "string" ? address : undefined;
  } catch (error) {
    if (error instanceof DocumentError) return undefined;
    throw error;
  }
}

/** Undefined unless the landscape's garden has an address outside the runtime cluster. */
export async function observeAddresses(
  settings: Settings,
  context: Context,
  { deployment, configuration, secrets }: Installation,
): Promise<Addresses | undefined> {
  const { exposure } = settings;
  if (!exposure) return undefined;
  const garden = gardenOf(context);
  const [address, root, stored] = await Promise.all([
    garden.get<V1ConfigMap>(GARDEN_ADDRESS),
    garden.get<V1ConfigMap>(PUBLISHED_ROOT_CA),
    readKubeconfig(context.cluster("seed"), secrets.kubeconfig),
  ]);
  const { server, balancer = "" }: PublishedAddress = address?.data ?? {};
  const assigned = server || (context.forecast ? NOT_YET_KNOWN : undefined);
  const ca = root?.data?.["ca.crt"];
  return chooseAddresses(settings, {
    exposure,
    wanted: exposure.isAssigned ? assigned : exposure.server,
    hosts: [...exposure.hosts, ...balancer.split(" ").filter(Boolean)],
    running: deployment && { server: stored?.server, clusterAddress: clusterAddressIn(configuration) },
    tryServer: async (url) => {
      if (url === NOT_YET_KNOWN || ca === undefined) return undefined;
      return handshakeFailure(url, ca);
    },
  });
}

export function withAddresses(settings: Settings, { server, clusterAddress }: Addresses = {}): Settings {
  if (server === undefined && clusterAddress === undefined) return settings;
  const imports = structuredClone(settings.imports);
  if (clusterAddress) imports.componentConfiguration.gardenClientConnection.gardenClusterAddress = clusterAddress;
  return { ...settings, imports, server: settings.server ?? server };
}
