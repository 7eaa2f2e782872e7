import { has } from "../../../gardener-api/index.ts";
import type { KubeObject } from "../../../kube/index.ts";
import { accountSubject, boundRole, READ, rule, when, type Rule } from "../../../manifests/index.ts";
import { LABELS, metadataOf, NAMESPACE } from "../names.ts";
import type { Settings } from "../settings/index.ts";
import { seedCrds } from "./crds.ts";

const ROLE = "gardener.cloud:system:gardenlet";
const EDIT = ["patch", "update"];
const MANAGE = [...READ, ...EDIT, "create", "delete"];
const MANAGE_ALL = [...MANAGE, "deletecollection"];
const ISTIO = "networking.istio.io";
const ROUTES = ["destinationrules", "envoyfilters", "gateways", "virtualservices"];
const LEASES = ["coordination.k8s.io", ["leases"]] as const;
const CRDS = ["apiextensions.k8s.io", ["customresourcedefinitions"]] as const;
const RBAC = "rbac.authorization.k8s.io";
const WEBHOOKS = "admissionregistration.k8s.io";

function kubernetesRules({ imports, minor }: Settings): Rule[] {
  return [
    rule("", ["configmaps", "namespaces", "secrets", "serviceaccounts", "services"], MANAGE_ALL),
    rule("", ["endpoints", "persistentvolumes"], READ),
    rule("", ["nodes"], ["list", "watch"]),
    rule("", ["persistentvolumeclaims"], [...READ, ...EDIT]),
    rule("", ["persistentvolumeclaims"], ["delete"], ["vali-vali-0"]),
    rule("", ["pods"], ["list", "watch", "delete", "deletecollection"]),
    rule("", ["pods/exec"], ["create"]),
    rule("", ["pods/log"], ["get"]),
    rule(["", "events.k8s.io"], ["events"], ["get", "list", "create", ...EDIT]),
    rule(WEBHOOKS, ["mutatingwebhookconfigurations", "validatingwebhookconfigurations"], MANAGE_ALL),
    rule(...CRDS, [...READ, ...EDIT, "create"]),
    rule(...CRDS, ["delete"], seedCrds(minor)),
    rule("apps", ["deployments", "deployments/scale", "replicasets", "statefulsets", "statefulsets/scale"], MANAGE_ALL),
    rule("autoscaling", ["horizontalpodautoscalers"], MANAGE),
    rule(...LEASES, [...READ, "create"]),
    rule(...LEASES, ["update"], [imports.componentConfiguration.leaderElection.resourceName]),
    rule(...LEASES, ["get"], ["gardener-extension-heartbeat"]),
    rule(["extensions", "networking.k8s.io"], ["ingressclasses", "ingresses"], MANAGE_ALL),
    rule("networking.k8s.io", ["networkpolicies"], MANAGE_ALL),
    rule("policy", ["poddisruptionbudgets"], MANAGE),
    rule(RBAC, ["clusterrolebindings", "clusterroles", "rolebindings", "roles"], MANAGE_ALL),
    rule(RBAC, ["clusterroles", "roles"], ["bind", "escalate"]),
    rule("scheduling.k8s.io", ["priorityclasses"], MANAGE),
    { nonResourceURLs: ["/healthz", "/version"], verbs: ["get"] },
  ];
}

function customRules({ minor }: Settings): Rule[] {
  const pluralsOf = (group: string): string[] =>
    seedCrds(minor).flatMap((name) => (name.endsWith(`.${group}`) ? name.slice(0, name.indexOf(".")) : []));
  const allKindsOf = (group: string, verbs: readonly string[]): Rule => rule(group, pluralsOf(group), verbs);
  const extensions = "extensions.gardener.cloud";
  const withStatus = pluralsOf(extensions).filter((plural) => !["bastions", "clusters"].includes(plural));
  return [
    rule("autoscaling.k8s.io", ["verticalpodautoscalers"], MANAGE),
    ...when(has({ minor }, "claimAutoscaler"), allKindsOf("autoscaling.gardener.cloud", MANAGE)),
    allKindsOf("druid.gardener.cloud", MANAGE),
    allKindsOf(extensions, MANAGE),
    rule(
      extensions,
      withStatus.map((plural) => `${plural}/status`),
      EDIT,
    ),
    allKindsOf("machine.sapcloud.io", [...READ, ...EDIT, "delete"]),
    rule("monitoring.coreos.com", ["prometheuses", "prometheusrules", "scrapeconfigs", "servicemonitors"], MANAGE),
    rule(ISTIO, ROUTES, ["delete"]),
    rule(ISTIO, ["virtualservices"], ["list"], ["kube-apiserver"]),
    rule("operator.gardener.cloud", ["gardens"], READ),
    allKindsOf("operator.victoriametrics.com", READ),
    allKindsOf("resources.gardener.cloud", MANAGE_ALL),
  ];
}

const SNI_RULES = [
  rule(ISTIO, ["envoyfilters", "gateways", "virtualservices"], ["create"]),
  rule(ISTIO, ["envoyfilters", "gateways"], ["get", ...EDIT], ["proxy-protocol"]),
  rule(ISTIO, ["virtualservices"], ["get", ...EDIT], ["proxy-protocol-blackhole"]),
];

const ISTIO_RULES = [
  rule(ISTIO, [...ROUTES, "sidecars"], [...READ, ...EDIT, "create"]),
  rule("security.istio.io", ["peerauthentications"], ["create"]),
  rule("security.istio.io", ["peerauthentications"], ["get", ...EDIT], ["default"]),
  rule(WEBHOOKS, ["validatingwebhookconfigurations"], ["get", ...EDIT], ["istiod"]),
];

/** The rules include `bind` and `escalate`, so the gardenlet is in effect an administrator of the seed cluster. */
export function rbac(settings: Settings): KubeObject[] {
  const subjects = [accountSubject(NAMESPACE, settings.imports.deploymentConfiguration.serviceAccountName)];
  const clusterWide = (name: string, rules: Rule[]): KubeObject[] =>
    boundRole({ name, labels: LABELS }, rules, subjects);
  return [
    ...clusterWide(ROLE, [...kubernetesRules(settings), ...customRules(settings)]),
    ...clusterWide(`${ROLE}:apiserver-sni`, SNI_RULES),
    ...clusterWide(`${ROLE}:managed-istio`, ISTIO_RULES),
    ...boundRole(metadataOf(ROLE), [rule("apps", ["daemonsets"], ["create"])], subjects),
  ];
}
