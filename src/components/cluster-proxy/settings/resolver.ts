import { createHash } from "node:crypto";
import type { Live } from "../../../kube/objects.ts";
import { isDnsLabel } from "./check.ts";
import type { ManagedClusterSet } from "../decide/cluster-set.ts";

export interface ResolverSpec {
  managedClusterSelector?: { type?: string; managedClusterSet?: { name: string } };
  serviceSelector?: { type?: string; serviceRef?: { namespace: string; name: string } };
}

/** What a legal resolver exposes: one Service of every cluster in a set. */
export interface Exposure {
  clusterSet: string;
  namespace: string;
  service: string;
}

/** The spelling of the condition and of its last reason belongs to the API. */
export const RESOLVER_CONDITION = "ServiceResolverAvaliable";
export const AVAILABLE = "ManagedProxyServiceResolverAvaliable";

export interface Verdict {
  reason:
    | "ManagedProxyServiceResolverNotLegal"
    | "ManagedClusterSetNotExisted"
    | "ManagedClusterSetDeleting"
    | typeof AVAILABLE;
  message: string;
}

export function resolverSpec({ clusterSet, namespace, service }: Exposure): ResolverSpec {
  return {
    managedClusterSelector: { type: "ManagedClusterSet", managedClusterSet: { name: clusterSet } },
    serviceSelector: { type: "ServiceRef", serviceRef: { namespace, name: service } },
  };
}

/** Undefined for an illegal resolver. */
export function exposureOf({ managedClusterSelector, serviceSelector }: ResolverSpec = {}): Exposure | undefined {
  const set = managedClusterSelector?.type === "ManagedClusterSet" && managedClusterSelector.managedClusterSet;
  const ref = serviceSelector?.type === "ServiceRef" && serviceSelector.serviceRef;
  if (!set || !ref) return undefined;
  // The CRD admits any text. One resolver that names no possible object must not fail the run for all the others.
  if (!/^[a-z0-9][-.a-z0-9]*$/.test(set.name) || !isDnsLabel(ref.namespace) || !isDnsLabel(ref.name)) {
    return undefined;
  }
  return { clusterSet: set.name, namespace: ref.namespace, service: ref.name };
}

export function judge(exposure: Exposure | undefined, set: Live<ManagedClusterSet> | undefined): Verdict {
  if (!exposure) {
    const message = "The selectors must name a ManagedClusterSet and a Service";
    return { reason: "ManagedProxyServiceResolverNotLegal", message };
  }
  if (!set) return { reason: "ManagedClusterSetNotExisted", message: "The ManagedClusterSet does not exist" };
  if (set.metadata.deletionTimestamp) {
    return { reason: "ManagedClusterSetDeleting", message: "The ManagedClusterSet is being deleted" };
  }
  return { reason: AVAILABLE, message: "The Service is exposed in the clusters of the set" };
}

/** The name that a client on the hub dials to reach the Service in that cluster. */
export function resolverHostName(cluster: string, { namespace, service }: Omit<Exposure, "clusterSet">): string {
  const digest = createHash("sha256").update(`${cluster} ${namespace} ${service}`).digest("hex");
  return `cluster-proxy-${digest}`.slice(0, 63);
}
