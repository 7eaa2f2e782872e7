import { accountSubject, binding, READ, role, rule, serviceAccount, userSubject } from "../../../manifests/index.ts";
import type { Role, RoleBinding, ServiceAccount } from "../../../manifests/index.ts";
import { HYPERSHIFT, NAME, USER } from "../names.ts";
import { ownedMetadata, type HostedClusterConfigOperatorParams as Params } from "./params.ts";

const PULL_SECRET = "pull-secret";

/** Keeps the live pull secrets, because the list is written as a whole and OpenShift adds its own entries. */
export function reconcileServiceAccount(
  params: Params,
  live?: Pick<ServiceAccount, "imagePullSecrets">,
): ServiceAccount {
  const present = live?.imagePullSecrets ?? [];
  const ours = present.some(({ name }) => name === PULL_SECRET) ? [] : [{ name: PULL_SECRET }];
  return serviceAccount(ownedMetadata(params), { imagePullSecrets: [...present, ...ours] });
}

export function reconcileRole(params: Params): Role {
  const edit = [...READ, "patch", "update"];
  const kubevirt = [
    rule("route.openshift.io", ["routes"], [...edit, "create"]),
    rule("route.openshift.io", ["routes/custom-host"], ["create"]),
    rule("discovery.k8s.io", ["endpointslices", "endpointslices/restricted"], [...edit, "create", "delete"]),
    rule("kubevirt.io", ["virtualmachines"], READ),
    rule("kubevirt.io", ["virtualmachines/finalizers"], ["update"]),
    rule("", ["services"], [...edit, "create"]),
  ];
  return role(ownedMetadata(params), [
    rule("", ["pods"], [...edit, "create"]),
    rule("", ["configmaps"], [...edit, "create", "delete"]),
    rule("apps", ["deployments"], edit),
    rule(HYPERSHIFT, ["hostedcontrolplanes"], READ),
    rule(HYPERSHIFT, ["hostedcontrolplanes/status"], ["patch", "update"]),
    rule(HYPERSHIFT, ["hostedcontrolplanes/finalizers"], ["get", "update", "patch", "delete"]),
    rule("coordination.k8s.io", ["leases"], ["create", "get", "list", "update"]),
    rule("", ["secrets", "services"], edit),
    rule("cluster.x-k8s.io", ["machinesets", "machines"], [...edit, "delete"]),
    ...(params.platform === "KubeVirt" ? kubevirt : []),
    rule("route.openshift.io", ["routes"], READ),
  ]);
}

export function reconcileRoleBinding(params: Params): RoleBinding {
  return binding(ownedMetadata(params), { kind: "Role", name: NAME }, [accountSubject(params.namespace, NAME)]);
}

/** The operator's ClusterRoleBinding in the hosted cluster. */
export function clusterAdminBinding(): RoleBinding {
  return binding({ name: "hcco-cluster-admin" }, { kind: "ClusterRole", name: "cluster-admin" }, [userSubject(USER)]);
}
