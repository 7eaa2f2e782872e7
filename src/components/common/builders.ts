import type { V1ConfigMap, V1Secret, V1ServiceAccount } from "@kubernetes/client-node";
import type { KubeObject, Live, Manifest, ObjectMeta, ObjectRef, OwnerReference } from "../../kube/objects.ts";
import { encodeData } from "../../kube/secret-data.ts";
import type { Desired } from "../../operation/plan.ts";

type Handling = Omit<Desired, "cluster" | "object">;

export function inRuntime<T extends KubeObject>(object: T, handling: Handling = {}): Desired {
  return { cluster: "runtime", object, ...handling };
}

export function inVirtualGarden<T extends KubeObject>(object: T, handling: Handling = {}): Desired {
  return { cluster: "garden", object, ...handling };
}

export function inHosted<T extends KubeObject>(object: T, handling: Handling = {}): Desired {
  return { cluster: "hosted", object, ...handling };
}

/** The values are text; undefined ones are left out. */
export function secret(
  metadata: ObjectMeta,
  values: Record<string, string | undefined>,
  type = "Opaque",
): Manifest<V1Secret> {
  return { apiVersion: "v1", kind: "Secret", metadata, type, data: encodeData(values) };
}

/** Writes these keys into a Secret of the runtime cluster that stays someone else's. */
export function borrowedSecret(
  { name, namespace }: Pick<ObjectRef, "name" | "namespace">,
  values: Record<string, string | undefined>,
): Desired {
  const object = { apiVersion: "v1", kind: "Secret", metadata: { name, namespace }, data: encodeData(values) };
  return inRuntime(object, { ownership: "borrowed" });
}

export function configMap(metadata: ObjectMeta, data: Record<string, string>): Manifest<V1ConfigMap> {
  return { apiVersion: "v1", kind: "ConfigMap", metadata, data };
}

export function serviceAccount(
  metadata: ObjectMeta,
  fields: Pick<V1ServiceAccount, "automountServiceAccountToken" | "imagePullSecrets"> = {},
): Manifest<V1ServiceAccount> {
  return { apiVersion: "v1", kind: "ServiceAccount", metadata, ...fields };
}

/** Give it the ownership `created`. */
export function namespaceObject(name: string, labels?: Record<string, string>): KubeObject {
  return { apiVersion: "v1", kind: "Namespace", metadata: { name, ...(labels && { labels }) } };
}

export function secretRef(namespace: string, name: string): ObjectRef {
  return { apiVersion: "v1", kind: "Secret", namespace, name };
}

export function configMapRef(namespace: string, name: string): ObjectRef {
  return { apiVersion: "v1", kind: "ConfigMap", namespace, name };
}

export function deploymentRef(namespace: string, name: string): ObjectRef {
  return { apiVersion: "apps/v1", kind: "Deployment", namespace, name };
}

export function ownerReference(
  { apiVersion, kind, metadata: { name, uid } }: Pick<Live, "apiVersion" | "kind" | "metadata">,
  { controller = false } = {},
): OwnerReference {
  return { apiVersion, kind, name, uid, ...(controller && { controller }), blockOwnerDeletion: true };
}

/** The object with that owner, or as it is without one. */
export function ownedBy<T extends KubeObject>(object: T, owner: OwnerReference | undefined): T {
  return owner ? { ...object, metadata: { ...object.metadata, ownerReferences: [owner] } } : object;
}
