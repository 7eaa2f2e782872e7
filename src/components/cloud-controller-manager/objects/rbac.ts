import type { KubeObject } from "../../../kube/objects.ts";
import { READ, accountSubject, binding, role, rule, serviceAccount } from "../../../manifests/index.ts";
import { CONTROLLER_ACCOUNT, NODE_MANAGER_ACCOUNT } from "../names.ts";
import type { Deployable, Grant } from "./platform.ts";

function commonGrants(namespace: string): Grant[] {
  const own = { role: CONTROLLER_ACCOUNT, binding: CONTROLLER_ACCOUNT, to: { name: CONTROLLER_ACCOUNT, namespace } };
  return [
    {
      ...own,
      namespace,
      rules: [
        rule("coordination.k8s.io", ["leases"], ["get", "list", "update"], ["cloud-controller-manager"]),
        rule("coordination.k8s.io", ["leases"], ["create"]),
      ],
    },
    {
      ...own,
      namespace: "kube-system",
      rules: [rule("", ["serviceaccounts"], ["create", "get"]), rule("", ["serviceaccounts/token"], ["create"])],
    },
    {
      ...own,
      rules: [
        rule("", ["nodes", "services"], READ),
        rule("", ["events"], ["create", "patch"]),
        rule("authentication.k8s.io", ["tokenreviews"], ["create"]),
        rule("authorization.k8s.io", ["subjectaccessreviews"], ["create"]),
      ],
    },
    {
      role: "extension-apiserver-authentication-reader",
      namespace: "kube-system",
      binding: `${CONTROLLER_ACCOUNT}:apiserver-authentication-reader`,
      to: own.to,
    },
    {
      role: NODE_MANAGER_ACCOUNT,
      rules: [rule("", ["nodes"], [...READ, "update", "patch"]), rule("", ["nodes/status"], ["patch"])],
      binding: NODE_MANAGER_ACCOUNT,
      to: { name: NODE_MANAGER_ACCOUNT, namespace },
    },
  ];
}

/** Kept apart because, without the `bind` verb, the API server accepts a binding only once its role exists. */
export function accessObjects(
  namespace: string,
  { grants: own = [], systemAccounts = [] }: Deployable,
): { accountsAndRoles: KubeObject[]; bindings: KubeObject[] } {
  const grants = [...commonGrants(namespace), ...own];
  const named = (name: string, { namespace }: Grant) => ({ name, ...(namespace && { namespace }) });
  return {
    accountsAndRoles: [
      ...[CONTROLLER_ACCOUNT, NODE_MANAGER_ACCOUNT].map((name) => serviceAccount({ name, namespace })),
      ...systemAccounts.map((name) => serviceAccount({ name, namespace: "kube-system" })),
      ...grants.flatMap((grant) => (grant.rules ? role(named(grant.role, grant), grant.rules) : [])),
    ],
    bindings: grants.map((grant) =>
      binding(named(grant.binding, grant), { kind: grant.namespace ? "Role" : "ClusterRole", name: grant.role }, [
        accountSubject(grant.to.namespace, grant.to.name),
      ]),
    ),
  };
}
