import type { V1ConfigMap, V1Secret, V1ServiceAccount } from "@kubernetes/client-node";
import type { KubeObject, Live, Manifest, ObjectMeta, OwnerReference } from "../kube/objects.ts";
import { encodeData } from "../kube/secret-data.ts";

export type Labels = Record<string, string>;
export type Secret = Manifest<V1Secret>;
export type ConfigMap = Manifest<V1ConfigMap>;
export type ServiceAccount = Manifest<V1ServiceAccount>;

/** The values are text; undefined ones are left out. */
export function secret(metadata: ObjectMeta, values: Record<string, string | undefined>, type = "Opaque"): Secret {
  return { apiVersion: "v1", kind: "Secret", metadata, type, data: encodeData(values) };
}

/** A token controller fills it in. That controller deletes the Secret if its ServiceAccount does not exist yet. */
export function tokenSecret(metadata: ObjectMeta, account: string): Secret {
  const annotations = { "kubernetes.io/service-account.name": account };
  const type = "kubernetes.io/service-account-token";
  return { apiVersion: "v1", kind: "Secret", metadata: { ...metadata, annotations }, type };
}

export function configMap(metadata: ObjectMeta, data: Record<string, string>): ConfigMap {
  return { apiVersion: "v1", kind: "ConfigMap", metadata, data };
}

export function serviceAccount(
  metadata: ObjectMeta,
  fields: Pick<V1ServiceAccount, "automountServiceAccountToken" | "imagePullSecrets"> = {},
): ServiceAccount {
  return { apiVersion: "v1", kind: "ServiceAccount", metadata, ...fields };
}

/** Apply it with the ownership `created`, because a namespace is shared with others. */
export function namespaceObject(name: string, labels?: Record<string, string>): KubeObject {
  return { apiVersion: "v1", kind: "Namespace", metadata: { name, ...(labels && { labels }) } };
}

export function ownerReference(
  { apiVersion, kind, metadata: { name, uid } }: Pick<Live, "apiVersion" | "kind" | "metadata">,
  { controller = false } = {},
): OwnerReference {
  return { apiVersion, kind, name, uid, ...(controller && { controller }), blockOwnerDeletion: true };
}

/** Sets the object's owner reference. Without an owner, the object is returned unchanged. */
export function ownedBy<T extends KubeObject>(object: T, owner: OwnerReference | undefined): T {
  return owner ? { ...object, metadata: { ...object.metadata, ownerReferences: [owner] } } : object;
}
