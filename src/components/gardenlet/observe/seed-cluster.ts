// Checks of the seed cluster: what would stop a gardenlet there, and what a first gardenlet would break.
import type { V1ConfigMap, V1NetworkPolicy, V1Node, V1Pod, V1Service } from "@kubernetes/client-node";
import { isIP } from "node:net";
import { kubernetesMinors } from "../../../gardener-api/index.ts";
import { valueAt } from "../../../imports/index.ts";
import {
  configMapRef,
  isAdmitted,
  isRunning,
  listSome,
  NETWORK_POLICY,
  selects,
  type ClusterReader,
} from "../../../kube/index.ts";
import { CONTROL_PLANE_PODS } from "../../../manifests/index.ts";
import type { Loss } from "../../../operation/index.ts";
import { LABELS, NAMESPACE } from "../names.ts";
import { seedCrds, VPA_GROUP } from "../objects/crds.ts";
import type { Settings } from "../settings/index.ts";
import { rangeOf, SPEC } from "../settings/seed.ts";
import type { Context, Installation } from "./installation.ts";

export const CRD = { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition" };
/** The gardenlet checks this many objects of each kind against the Seed's networks. */
const SAMPLE = 100;

/** The CRDs that this gardenlet installs, and deletes with its Seed. */
export function ownCrds({ imports, minor }: Settings): string[] {
  const hasVpa = valueAt(imports, [...SPEC, "settings", "verticalPodAutoscaler", "enabled"]) !== false;
  return seedCrds(minor).filter((name) => hasVpa || !name.endsWith(`.${VPA_GROUP}`));
}

async function addressesIn(cluster: ClusterReader): Promise<Record<"pods" | "services" | "nodes", string[]>> {
  const sample = async <Model>(kind: string) =>
    (await cluster.list<Model>({ apiVersion: "v1", kind, limit: SAMPLE })) ?? [];
  const [pods, services, nodes] = await Promise.all([
    sample<V1Pod>("Pod"),
    sample<V1Service>("Service"),
    sample<V1Node>("Node"),
  ]);
  const hasOwnPool = (annotations = {}): boolean =>
    Object.keys(annotations).some((key) => /^cni\.projectcalico\.org\/ipv\dpools$/.test(key));
  return {
    pods: pods.flatMap(({ metadata, spec, status }) =>
      spec?.hostNetwork || hasOwnPool(metadata.annotations) ? [] : (status?.podIP ?? []),
    ),
    services: services.flatMap(({ spec }) =>
      spec?.type === "ClusterIP" && isIP(spec.clusterIP ?? "") ? (spec.clusterIP ?? []) : [],
    ),
    nodes: nodes
      .flatMap(({ status }) => status?.addresses ?? [])
      .flatMap(({ type, address }) => (type === "InternalIP" ? address : [])),
  };
}

/** The gardenlet exits if the Seed's networks are wrong, and they cannot be changed once it has written the Seed. */
async function checkNetworks(
  { imports }: Settings,
  { cluster, findings }: Context,
  { seed, otherHome }: Installation,
): Promise<void> {
  if (seed && otherHome === undefined) return;
  const fixed = seed ? ". A Seed's networks cannot change, so a cluster that replaces its lost one needs the same" : "";
  const seedCluster = cluster("seed");
  const { networks } = imports.componentConfiguration.seedConfig.spec;
  const shootInfo = (await seedCluster.get<V1ConfigMap>(configMapRef("kube-system", "shoot-info")))?.data;
  const addresses = shootInfo ? undefined : await addressesIn(seedCluster);
  for (const name of ["pods", "services", "nodes"] as const) {
    const range = rangeOf(networks[name] ?? "");
    if (!range) continue;
    const real = shootInfo?.[`${name.slice(0, -1)}Network`] ?? networks[name];
    const outside = addresses?.[name].find(
      (address) => !range.holds(address) && (name !== "nodes" || isIP(address) === range.family),
    );
    const path = [...SPEC, "networks", name];
    if (real !== networks[name])
      findings.error(
        path,
        `must be ${real}, as the ${seedCluster.label}'s ConfigMap kube-system/shoot-info says${fixed}`,
      );
    if (outside)
      findings.error(path, `does not hold ${outside}, which one of the ${seedCluster.label}'s ${name} has${fixed}`);
  }
}

async function blockedPodsReason(cluster: ClusterReader): Promise<string | undefined> {
  const [pods = [], policies = []] = await Promise.all([
    cluster.list<V1Pod>({ apiVersion: "v1", kind: "Pod", namespace: NAMESPACE, watch: false }),
    cluster.list<V1NetworkPolicy>({ ...NETWORK_POLICY, namespace: NAMESPACE, watch: false }),
  ]);
  if (policies.some(({ metadata }) => metadata.name === "deny-all")) return undefined;
  const blocked = pods.filter((pod) => {
    const { labels = {}, deletionTimestamp } = pod.metadata;
    const usesPodNetwork = !pod.spec?.hostNetwork && !deletionTimestamp && isRunning(pod);
    const isKnown = [CONTROL_PLANE_PODS, { matchLabels: LABELS }].some((selector) => selects(selector, labels));
    return usesPodNetwork && !isKnown && !isAdmitted(policies, labels);
  });
  if (blocked.length === 0) return undefined;
  const names = listSome(
    blocked.map(({ metadata }) => metadata.name),
    3,
  );
  return `A gardenlet denies all traffic in the namespace ${NAMESPACE}, which would cut off the pods ${names}. Give them a NetworkPolicy first.`;
}

async function foreignCrdsReason(settings: Settings, cluster: ClusterReader): Promise<string | undefined> {
  if (settings.imports.acceptForeignCRDs) return undefined;
  const ours = ownCrds(settings);
  const found = ((await cluster.list({ ...CRD, metadataOnly: true, watch: false })) ?? [])
    .map(({ metadata }) => metadata.name)
    .filter((name) => ours.includes(name));
  if (found.length === 0) return undefined;
  const forVpa = found.some((name) => name.endsWith(VPA_GROUP))
    ? " To keep the cluster's own VPA, set settings.verticalPodAutoscaler.enabled to false."
    : "";
  return `A gardenlet overwrites the CRDs ${listSome(found, 3)}, and deletes them with its Seed. Set acceptForeignCRDs to accept that.${forVpa}`;
}

/** Whether this cluster has never been this Seed, as far as the garden and the cluster show. */
function isFirstInstall({ state }: Context, { deployment, seed, otherHome }: Installation): boolean {
  return !deployment && !state && (!seed?.status?.clusterIdentity || otherHome !== undefined);
}

/**
 * Finds Shoots of another Seed. After `delete --force`, a cluster has no gardenlet but still runs the control planes of
 * its Shoots.
 */
export async function observeForeignShoots(
  { seed }: Settings,
  context: Context,
  installation: Installation,
): Promise<Loss[]> {
  const seedCluster = context.cluster("seed");
  if (!isFirstInstall(context, installation)) return [];
  const query = { apiVersion: "extensions.gardener.cloud/v1alpha1", kind: "Cluster", metadataOnly: true, watch: false };
  const names = ((await seedCluster.list(query)) ?? []).map(({ metadata }) => metadata.name).sort();
  if (names.length === 0) return [];
  const text =
    `The ${seedCluster.label} runs the control planes of Shoots (${listSome(names, 3)}), and this garden does not know it as the ` +
    `Seed ${seed}. It may belong to another garden or Seed. A new gardenlet would replace the extensions and ` +
    "system components that those Shoots depend on. Check both kubeconfigs and the Seed's name.";
  return [{ text, subject: [seed, installation.gardenIdentity, ...names].join() }];
}

/**
 * The reasons why this gardenlet must not be deployed to its cluster, one sentence each. A wrong network is reported as
 * an input error.
 */
export async function seedClusterObjections(
  settings: Settings,
  context: Context,
  installation: Installation,
): Promise<string[]> {
  const seedCluster = context.cluster("seed");
  const isFirst = isFirstInstall(context, installation);
  const [{ minor }, ...reasons] = await Promise.all([
    seedCluster.version(),
    isFirst ? blockedPodsReason(seedCluster) : undefined,
    isFirst ? foreignCrdsReason(settings, seedCluster) : undefined,
    checkNetworks(settings, context, installation).then(() => undefined),
  ]);
  const { oldest } = kubernetesMinors(settings);
  if (minor < oldest)
    reasons.push(`A gardenlet of ${settings.version} needs Kubernetes 1.${oldest} or newer, and this is 1.${minor}.`);
  return reasons.flatMap((reason) => (reason === undefined ? [] : `${seedCluster.label}: ${reason}`));
}
