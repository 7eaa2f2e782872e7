import type { V1APIService, V1ValidatingWebhookConfiguration } from "@kubernetes/client-node";
import { knownKind } from "./kinds.ts";
import type { KubeObject, Live } from "./objects.ts";
import { secretKeeperOf } from "./secret-keeper.ts";

export const MANAGED_BY = "app.kubernetes.io/managed-by";
/** `<namespace>/<component>`, which other runtime clusters may use as well. */
export const INSTALLATION = "groundwork/installation";
/** `<role>/<id>`: which of an installation's clusters this is. Objects of format 1 lack it. */
export const CLUSTER = "groundwork/cluster";
/** Of the object as last applied. It reveals a field that we have dropped from a value that is owned whole. */
export const DIGEST = "groundwork/digest";
export const DIGEST_FIELD = ["metadata", "annotations", DIGEST];
/** A line for each of our values that a program has changed and we have put back. */
export const CONTESTED = "groundwork/contested";
/** The `caBundle` that we sent, which tells our CAs from those that a platform puts there. */
export const CA_BUNDLE = "groundwork/ca-bundle";

export interface ClusterMark {
  role: string;
  /** Made at random for each installation. */
  id: string;
}

/** What every applied object says about its owner. */
export interface Marks {
  installation: string;
  cluster?: ClusterMark;
}

export function installationOf(live: Live<object>): string | undefined {
  return live.metadata.annotations?.[INSTALLATION];
}

export function clusterMarkOf(live: Live<object>): ClusterMark | undefined {
  const [role, id] = live.metadata.annotations?.[CLUSTER]?.split("/") ?? [];
  return role && id ? { role, id } : undefined;
}

/** Of an APIService, or of the first webhook that has one. In base64. */
export function caBundleOf(object: object): string | undefined {
  const { spec, webhooks = [] } = object as V1APIService & V1ValidatingWebhookConfiguration;
  return spec?.caBundle ?? webhooks.find(({ clientConfig }) => clientConfig.caBundle)?.clientConfig.caBundle;
}

export function markAnnotations(object: KubeObject, marks: Marks, digest: string): Record<string, string> {
  const { installation, cluster } = marks;
  const caBundle = knownKind(object)?.registers && caBundleOf(object);
  return {
    [INSTALLATION]: installation,
    ...(cluster && { [CLUSTER]: `${cluster.role}/${cluster.id}` }),
    [DIGEST]: digest,
    ...(caBundle && { [CA_BUNDLE]: caBundle }),
  };
}

export function marked(object: KubeObject, ours: Record<string, string>): KubeObject {
  const { labels, annotations } = object.metadata;
  const metadata = {
    ...object.metadata,
    labels: { [MANAGED_BY]: "groundwork", ...labels },
    annotations: { ...annotations, ...ours },
  };
  return { ...object, metadata };
}

/** The tool or object that an object names as its keeper, unless that is Groundwork. */
export function keeperOf(live: Live<object>): string | undefined {
  const { annotations = {}, labels = {}, ownerReferences = [] } = live.metadata;
  if ("cert-manager.io/certificate-name" in annotations) return "cert-manager";
  const [owner] = ownerReferences;
  if (owner) return `${owner.kind}/${owner.name}`;
  if ("kustomize.toolkit.fluxcd.io/name" in labels) return "Flux";
  if ("argocd.argoproj.io/tracking-id" in annotations || "argocd.argoproj.io/instance" in labels) return "Argo CD";
  const manager = labels[MANAGED_BY] ?? labels["managed-by"];
  if (manager && manager !== "groundwork") return manager;
  return live.kind === "Secret" ? secretKeeperOf(live) : undefined;
}
