import { GARDEN_NAMESPACE } from "../../../gardener-api/index.ts";
import type { FieldPath } from "../../../imports/index.ts";
import type { ObjectMeta, ObjectRef } from "../../../kube/index.ts";
import type { ClusterRef, Permission } from "../../../operation/index.ts";

/** The namespace of all modules, in the runtime cluster and in the garden. */
export const NAMESPACE = GARDEN_NAMESPACE;

/** The engine's name for the virtual garden. Reports and the stored state use this name. */
export const VIRTUAL_GARDEN = "second";

export const HOME = { name: "gardener", namespace: NAMESPACE };
/** The name of the state Secret and of the Lease, which all modules share. */
export const STATE_NAME = `groundwork-${HOME.name}`;

/** Each workload carries its version in this annotation, because an image's tag need not be a version. */
export const VERSION_ANNOTATION = "groundwork/version";

export const PRIORITY_CLASS = "gardener-controlplane";

/** The user id of distroless images. */
export const NONROOT = 65532;

export const SERVICE_PORT = 443;

/**
 * The gardenlets' group. While the seed authorizer is off, a ClusterRole and a binding of this name allow them
 * everything.
 */
export const SEEDS_ROLE = "gardener.cloud:system:seeds";

/** The values of the label `component`. The first three are also the names of image resources. */
export type GardenComponent =
  | "etcd"
  | "kube-apiserver"
  | "kube-controller-manager"
  | "etcd-backup"
  | "etcd-shipper"
  | "etcd-verify"
  | "etcd-defrag"
  | "etcd-restore";

export function gardenObjectName(name: string): string {
  return `virtual-garden-${name}`;
}

/** These labels are also a workload's selector, so they must never change. */
export function componentLabels(component: GardenComponent): Record<string, string> {
  return { app: "virtual-garden", component, ...(component === "etcd" && { role: "main" }) };
}

export function componentSelector(component: GardenComponent): string {
  return `app=virtual-garden,component=${component}`;
}

export function componentMetadata(component: GardenComponent, name = gardenObjectName(component)): ObjectMeta {
  return { name, namespace: NAMESPACE, labels: componentLabels(component) };
}

/** The DNS names of a Service in the namespace `garden`. */
export function serviceDnsNames(name: string, clusterDomain: string): string[] {
  return [name, `${name}.${NAMESPACE}`, `${name}.${NAMESPACE}.svc`, `${name}.${NAMESPACE}.svc.${clusterDomain}`];
}

/** Holds the text of the sealed exports, if the imports have `sealing`. */
export const SEALED_EXPORTS = namespacedRef("v1", "Secret", "groundwork-sealed-exports");

/** An object in the namespace `garden`. */
export function namespacedRef(apiVersion: string, kind: string, name: string): ObjectRef {
  return { apiVersion, kind, namespace: NAMESPACE, name };
}

export function runtimeRef(ref: ObjectRef): ClusterRef {
  return { cluster: "runtime", ref };
}

/** Permissions in the runtime cluster's namespace `garden`. */
export function namespacePermissions(group: string, resource: string, ...verbs: string[]): Permission[] {
  return verbs.map((verb) => ({ cluster: "runtime", verb, group, resource, namespace: NAMESPACE }));
}

/** The path of a field in the import `virtualGarden`. */
export function gardenField(...path: FieldPath): FieldPath {
  return ["virtualGarden", ...path];
}
