import type { RbacV1Subject, V1PolicyRule, V1Role, V1RoleBinding } from "@kubernetes/client-node";
import type { KubeObject, Manifest, ObjectMeta } from "../kube/objects.ts";

const apiGroup = "rbac.authorization.k8s.io";
const apiVersion = `${apiGroup}/v1`;

export type Rule = V1PolicyRule;
export type Subject = RbacV1Subject;
export type Role = Manifest<V1Role>;
export type RoleBinding = Manifest<V1RoleBinding>;

export const READ: readonly string[] = ["get", "list", "watch"];

/** The core group is `""`. */
export function rule(
  groups: string | readonly string[],
  resources: readonly string[],
  verbs: readonly string[],
  resourceNames?: readonly string[],
): Rule {
  return {
    apiGroups: [groups].flat(),
    resources: [...resources],
    ...(resourceNames && { resourceNames: [...resourceNames] }),
    verbs: [...verbs],
  };
}

/** A Role if the metadata has a namespace, and otherwise a ClusterRole. */
export function role(metadata: ObjectMeta, rules: Rule[]): Role {
  return { apiVersion, kind: metadata.namespace === undefined ? "ClusterRole" : "Role", metadata, rules };
}

/** A RoleBinding if the metadata has a namespace, and otherwise a ClusterRoleBinding. */
export function binding(
  metadata: ObjectMeta,
  { kind, name }: { kind: string; name: string },
  subjects: Subject[],
): RoleBinding {
  return {
    apiVersion,
    kind: metadata.namespace === undefined ? "ClusterRoleBinding" : "RoleBinding",
    metadata,
    roleRef: { apiGroup, kind, name },
    subjects,
  };
}

/** A role and a binding to it. By default the binding has the role's name. */
export function boundRole(
  metadata: ObjectMeta,
  rules: Rule[],
  subjects: Subject[],
  name = metadata.name,
): KubeObject[] {
  const granted = role(metadata, rules);
  return [granted, binding({ ...metadata, name }, { kind: granted.kind, name: metadata.name }, subjects)];
}

export function userSubject(name: string): Subject {
  return { apiGroup, kind: "User", name };
}

export function groupSubject(name: string): Subject {
  return { apiGroup, kind: "Group", name };
}

export function accountSubject(namespace: string, name: string): Subject {
  return { kind: "ServiceAccount", name, namespace };
}
