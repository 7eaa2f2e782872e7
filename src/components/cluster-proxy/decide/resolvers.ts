import { createHash } from "node:crypto";
import type { Exports } from "../../../../schemas/cluster-proxy/types.ts";
import type { Findings } from "../../../imports/index.ts";
import { selects, type Live } from "../../../kube/index.ts";
import { condition, inRuntime, mergeConditions, type Desired } from "../../../operation/index.ts";
import { BLOCK, RESOLVER } from "../names.ts";
import type { Route } from "../objects/agent.ts";
import type { Exposure, ManagedClusterSet, Resolver, Resolvers, ResolverSpec } from "../observe/resolvers.ts";
import type { Block } from "../settings/model.ts";

const CLUSTER_SET_LABEL = "cluster.open-cluster-management.io/clusterset";

/** The misspelling in the condition and in its last reason is part of the upstream API. */
const CONDITION = "ServiceResolverAvaliable";
const AVAILABLE = "ManagedProxyServiceResolverAvaliable";
const MESSAGES = {
  ManagedProxyServiceResolverNotLegal: "The selectors must name a ManagedClusterSet and a Service",
  ManagedClusterSetNotExisted: "The ManagedClusterSet does not exist",
  ManagedClusterSetDeleting: "The ManagedClusterSet is being deleted",
  [AVAILABLE]: "The Service is exposed in the clusters of the set",
};

export interface Resolution {
  /** The resolvers of the imports, and the status of every resolver. */
  objects: Desired[];
  /** The routes into the agent's cluster, sorted and without duplicates. */
  routes: Route[];
  exports: Exports["serviceResolvers"];
}

/** Gives every resolver on the hub its condition, and finds those that apply to the agent's cluster. */
export function serviceResolverReconciler(
  { serviceResolvers = [], agent }: Block,
  { all, managedCluster }: Resolvers,
  { now, findings }: { now: Date; findings: Findings },
): Resolution {
  if (all.length > 0 && agent && !agent.clusterLabels && !managedCluster) {
    const message = `is absent and the hub has no ManagedCluster/${agent.clusterName}, so ManagedClusterSets see no labels for this cluster`;
    findings.warn([BLOCK, "agent", "clusterLabels"], message);
  }
  const labels = agent?.clusterLabels ?? managedCluster?.metadata.labels ?? {};
  const routed = all.map((resolver) => agent && routeOf(resolver, agent.clusterName, labels));
  const routes = new Map(routed.flatMap((route) => (route ? [[route.hostName, route]] : [])));
  const ours = serviceResolvers.map(({ name, ...exposure }) =>
    inRuntime({ ...RESOLVER, metadata: { name }, spec: resolverSpec(exposure) }),
  );
  return {
    objects: [...ours, ...all.flatMap((resolver) => statusOf(resolver, now))],
    routes: [...routes.values()].sort((a, b) => (a.hostName < b.hostName ? -1 : 1)),
    exports: all.map((resolver, index) => {
      const hostName = routed[index]?.hostName;
      return { name: resolver.name, reason: reasonOf(resolver), ...(hostName && { hostName }) };
    }),
  };
}

export function resolverSpec({ clusterSet, namespace, service }: Exposure): ResolverSpec {
  return {
    managedClusterSelector: { type: "ManagedClusterSet", managedClusterSet: { name: clusterSet } },
    serviceSelector: { type: "ServiceRef", serviceRef: { namespace, name: service } },
  };
}

function reasonOf({ exposure, set }: Resolver): keyof typeof MESSAGES {
  if (!exposure) return "ManagedProxyServiceResolverNotLegal";
  if (!set) return "ManagedClusterSetNotExisted";
  return set.metadata.deletionTimestamp ? "ManagedClusterSetDeleting" : AVAILABLE;
}

function statusOf(resolver: Resolver, now: Date): Desired[] {
  const { name, live } = resolver;
  const reason = reasonOf(resolver);
  const before = live?.status?.conditions;
  const shown = before?.some((each) => each.type === CONDITION && each.reason === reason);
  if (shown || live?.metadata.deletionTimestamp) return [];
  const wanted = condition(CONDITION, reason === AVAILABLE, reason, MESSAGES[reason]);
  const status = { conditions: mergeConditions(before, [wanted], now) };
  return [inRuntime({ ...RESOLVER, metadata: { name }, status }, { ownership: "status" })];
}

/**
 * The host name by which a client on the hub reaches the Service. Undefined if the resolver does not apply to the
 * cluster.
 */
function routeOf(
  { exposure, set, live }: Resolver,
  cluster: string,
  labels: Record<string, string>,
): Route | undefined {
  if (!exposure || !set || !setSelects(set, labels)) return undefined;
  if (set.metadata.deletionTimestamp || live?.metadata.deletionTimestamp) return undefined;
  const { namespace, service } = exposure;
  const digest = createHash("sha256").update(`${cluster} ${namespace} ${service}`).digest("hex");
  return { hostName: `cluster-proxy-${digest}`.slice(0, 63), namespace, service };
}

/** Whether a cluster with these labels is a member of the set. */
export function setSelects(set: Live<ManagedClusterSet>, labels: Record<string, string>): boolean {
  const { selectorType, labelSelector } = set.spec?.clusterSelector ?? {};
  if (selectorType === "LabelSelector") return selects(labelSelector, labels);
  return labels[CLUSTER_SET_LABEL] === set.metadata.name;
}
