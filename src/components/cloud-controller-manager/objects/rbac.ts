import type { KubeObject } from "../../../kube/index.ts";
import { accountSubject, binding, boundRole, READ, rule, serviceAccount } from "../../../manifests/index.ts";
import { CONTROLLER_ACCOUNT, NODE_MANAGER_ACCOUNT } from "../names.ts";
import type { Deployable } from "./platform.ts";

function commonGrants(namespace: string): KubeObject[] {
  const name = CONTROLLER_ACCOUNT;
  const controller = [accountSubject(namespace, name)];
  const leases = [
    rule("coordination.k8s.io", ["leases"], ["get", "list", "update"], ["cloud-controller-manager"]),
    rule("coordination.k8s.io", ["leases"], ["create"]),
  ];
  const tokens = [rule("", ["serviceaccounts"], ["create", "get"]), rule("", ["serviceaccounts/token"], ["create"])];
  const clusterWide = [
    rule("", ["nodes", "services"], READ),
    rule("", ["events"], ["create", "patch"]),
    rule("authentication.k8s.io", ["tokenreviews"], ["create"]),
    rule("authorization.k8s.io", ["subjectaccessreviews"], ["create"]),
  ];
  const reader = { kind: "Role", name: "extension-apiserver-authentication-reader" };
  const nodes = [rule("", ["nodes"], [...READ, "update", "patch"]), rule("", ["nodes/status"], ["patch"])];
  return [
    ...boundRole({ name, namespace }, leases, controller),
    ...boundRole({ name, namespace: "kube-system" }, tokens, controller),
    ...boundRole({ name }, clusterWide, controller),
    binding({ name: `${name}:apiserver-authentication-reader`, namespace: "kube-system" }, reader, controller),
    ...boundRole({ name: NODE_MANAGER_ACCOUNT }, nodes, [accountSubject(namespace, NODE_MANAGER_ACCOUNT)]),
  ];
}

/**
 * Returns the bindings separately: without the `bind` verb, the API server accepts a binding only after its role
 * exists.
 */
export function accessObjects(
  namespace: string,
  { grants = [], systemAccounts = [] }: Deployable,
): { accountsAndRoles: KubeObject[]; bindings: KubeObject[] } {
  const objects = [
    ...[CONTROLLER_ACCOUNT, NODE_MANAGER_ACCOUNT].map((name) => serviceAccount({ name, namespace })),
    ...systemAccounts.map((name) => serviceAccount({ name, namespace: "kube-system" })),
    ...commonGrants(namespace),
    ...grants.flat(),
  ];
  const isBinding = ({ kind }: KubeObject) => kind.endsWith("Binding");
  return { accountsAndRoles: objects.filter((each) => !isBinding(each)), bindings: objects.filter(isBinding) };
}
