import type { V1APIService, V1ValidatingWebhookConfiguration } from "@kubernetes/client-node";
import { knownKind } from "./kinds.ts";
import type { KubeObject, Live } from "./objects.ts";
import { secretManagerOf } from "./secret-keeper.ts";

export const MANAGED_BY = "app.kubernetes.io/managed-by";
/** The value is `<namespace>/<component>`. Installations in other runtime clusters may have the same value. */
export const INSTALLATION = "groundwork/installation";
/**
 * The value is `<role>/<id>`, and says which of an installation's clusters this is. Objects of stored format 1 lack it.
 */
export const CLUSTER = "groundwork/cluster";
/** A digest of the object as last applied. It reveals that we have dropped a field from inside an atomic value. */
export const DIGEST = "groundwork/digest";
export const DIGEST_FIELD = ["metadata", "annotations", DIGEST];
/** Has one line for each of our values that another program changed and we repaired. */
export const CONTESTED = "groundwork/contested";
/** The `caBundle` that we sent. It lets us tell our CAs from those that a platform injects. */
export const CA_BUNDLE = "groundwork/ca-bundle";

export interface ClusterMark {
  role: string;
  /** Generated at random for each installation. */
  id: string;
}

/** The owner information that is written on every applied object. */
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

/** The `caBundle`, in base64, of an APIService or of the first webhook that has one. */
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

/**
 * The tool or owner object that manages this object, according to its metadata. Undefined if that is Groundwork or
 * nobody.
 */
export function externalManagerOf(live: Live<object>): string | undefined {
  const { annotations = {}, labels = {}, ownerReferences = [] } = live.metadata;
  if ("cert-manager.io/certificate-name" in annotations) return "cert-manager";
  const [owner] = ownerReferences;
  if (owner) return `${owner.kind}/${owner.name}`;
  if ("kustomize.toolkit.fluxcd.io/name" in labels) return "Flux";
  if ("argocd.argoproj.io/tracking-id" in annotations || "argocd.argoproj.io/instance" in labels) return "Argo CD";
  const manager = labels[MANAGED_BY] ?? labels["managed-by"];
  if (manager && manager !== "groundwork") return manager;
  return live.kind === "Secret" ? secretManagerOf(live) : undefined;
}
