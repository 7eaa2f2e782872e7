import type { V1LabelSelector } from "@kubernetes/client-node";
import type { Live } from "../../../kube/index.ts";
import { isListed, Refusal, type Condition, type ObserveContext } from "../../../operation/index.ts";
import { BLOCK, RESOLVER } from "../names.ts";
import { isDnsLabel } from "../settings/check.ts";
import type { Block } from "../settings/model.ts";

const CLUSTER_SET = { apiVersion: "cluster.open-cluster-management.io/v1beta2", kind: "ManagedClusterSet" };
const MANAGED_CLUSTER = { apiVersion: "cluster.open-cluster-management.io/v1", kind: "ManagedCluster" };

export interface ManagedClusterSet {
  spec?: { clusterSelector?: { selectorType?: string; labelSelector?: V1LabelSelector } };
}

export interface ResolverSpec {
  managedClusterSelector?: { type?: string; managedClusterSet?: { name: string } };
  serviceSelector?: { type?: string; serviceRef?: { namespace: string; name: string } };
}

/** What a valid resolver exposes: one Service of every cluster in a set. */
export interface Exposure {
  clusterSet: string;
  namespace: string;
  service: string;
}

export interface Resolver {
  name: string;
  /** Undefined for an invalid resolver. */
  exposure: Exposure | undefined;
  live: Live<{ spec?: ResolverSpec; status?: { conditions?: Condition[] } }> | undefined;
  set: Live<ManagedClusterSet> | undefined;
}

export interface Resolvers {
  /** The resolvers of the imports and of the hub, sorted by name. */
  all: Resolver[];
  /** The agent's ManagedCluster, unless the imports give its labels. */
  managedCluster?: Live;
}

/** Reads nothing if the imports have no `serviceResolvers`. */
export async function readResolvers(
  { serviceResolvers: ours, agent }: Block,
  { runtime, inventory }: ObserveContext<unknown>,
): Promise<Resolvers> {
  if (!ours) return { all: [] };
  const [setsServed, found = [], managedCluster] = await Promise.all([
    runtime.serves(CLUSTER_SET.apiVersion, CLUSTER_SET.kind),
    runtime.list<{ spec?: ResolverSpec }>(RESOLVER),
    agent && !agent.clusterLabels ? runtime.get({ ...MANAGED_CLUSTER, name: agent.clusterName }) : undefined,
  ]);
  if (!setsServed) {
    throw new Refusal(
      `The ${runtime.label} does not serve ${CLUSTER_SET.kind} (${CLUSTER_SET.apiVersion}), which resolvers need. ` +
        `Install the CRD managedclustersets of Open Cluster Management, or remove ${BLOCK}.serviceResolvers.`,
    );
  }

  const onHub = new Map(found.map((live) => [live.metadata.name, live]));
  // Skips the resolvers that earlier runs created. The imports either give them again, or they are about to be pruned.
  const staying = [...onHub].filter(
    ([name]) => !isListed(inventory, { cluster: "runtime", ref: { ...RESOLVER, name } }),
  );
  const exposures = new Map([
    ...staying.map(([name, { spec }]) => [name, exposureOf(spec)] as const),
    ...ours.map(({ name, ...exposure }) => [name, exposure] as const),
  ]);
  const all = [...exposures.keys()].sort().map(async (name) => {
    const exposure = exposures.get(name);
    const set = exposure && (await runtime.get<ManagedClusterSet>({ ...CLUSTER_SET, name: exposure.clusterSet }));
    return { name, exposure, live: onHub.get(name), set };
  });
  return { all: await Promise.all(all), managedCluster };
}

function exposureOf({ managedClusterSelector, serviceSelector }: ResolverSpec = {}): Exposure | undefined {
  const set = managedClusterSelector?.type === "ManagedClusterSet" && managedClusterSelector.managedClusterSet;
  const ref = serviceSelector?.type === "ServiceRef" && serviceSelector.serviceRef;
  if (!set || !ref) return undefined;
  // The CRD accepts any text. A resolver with an impossible name must not fail the run for all other resolvers.
  if (!/^[a-z0-9][-.a-z0-9]*$/.test(set.name) || !isDnsLabel(ref.namespace) || !isDnsLabel(ref.name)) {
    return undefined;
  }
  return { clusterSet: set.name, namespace: ref.namespace, service: ref.name };
}
