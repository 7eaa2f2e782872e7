import type { KubeObject } from "../../../kube/index.ts";
import { boundRole, READ, rule, userSubject } from "../../../manifests/index.ts";
import { GROUP, Name, WEBHOOK } from "../names.ts";

/** Where the controller puts the nodes' boot configuration. */
export const CLOUD_INIT_NAMESPACE = "cloud-init-settings";

/** What the two client certificates may do in the hosted cluster. */
export function hostedPermissions(): KubeObject[] {
  const controller = [userSubject(Name)];
  const namespaced = {
    "kube-system": [
      rule("", ["configmaps", "secrets"], ["create", "update", "get", "list"]),
      rule("", ["events"], ["create", "patch"]),
      rule("coordination.k8s.io", ["leases"], ["*"]),
    ],
    "kube-public": [rule("", ["configmaps"], ["get"], ["cluster-info"])],
    default: [rule("discovery.k8s.io", ["endpointslices"], ["get", "list"])],
    [CLOUD_INIT_NAMESPACE]: [rule("", ["secrets"], ["get", "list", "create", "delete", "update"])],
  };
  const clusterWide = [
    rule(GROUP, ["operatingsystemprofiles", "operatingsystemconfigs"], ["*"]),
    rule("cluster.k8s.io", ["machinedeployments"], [...READ, "patch", "update"]),
    rule("apps", ["deployments"], READ),
    rule("", ["secrets", "configmaps"], READ),
  ];
  const webhook = [
    rule(GROUP, ["operatingsystemprofiles"], READ),
    rule("coordination.k8s.io", ["leases"], ["create", "update", ...READ], [`${Name}-leader-lock`]),
  ];
  return [
    ...Object.entries(namespaced).flatMap(([namespace, rules]) =>
      boundRole({ name: Name, namespace }, rules, controller),
    ),
    ...boundRole({ name: `system:kubermatic-${Name}` }, clusterWide, controller),
    ...boundRole({ name: `kubermatic:${WEBHOOK}` }, webhook, [userSubject(WEBHOOK)]),
  ];
}
