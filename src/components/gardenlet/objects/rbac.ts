import type { KubeObject } from "../../../kube/index.ts";
import { accountSubject, boundRole, READ, rule, when, type Rule } from "../../../manifests/index.ts";
import { LABELS, metadataOf, NAMESPACE } from "../names.ts";
import type { Settings } from "../settings/index.ts";
import { has } from "../settings/versions.ts";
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
  const whole = (group: string, verbs: readonly string[]): Rule => rule(group, pluralsOf(group), verbs);
  const extensions = "extensions.gardener.cloud";
  const reporting = pluralsOf(extensions).filter((plural) => !["bastions", "clusters"].includes(plural));
  return [
    rule("autoscaling.k8s.io", ["verticalpodautoscalers"], MANAGE),
    ...when(has(minor, "claimAutoscaler"), whole("autoscaling.gardener.cloud", MANAGE)),
    whole("druid.gardener.cloud", MANAGE),
    whole(extensions, MANAGE),
    rule(
      extensions,
      reporting.map((plural) => `${plural}/status`),
      EDIT,
    ),
    whole("machine.sapcloud.io", [...READ, ...EDIT, "delete"]),
    rule("monitoring.coreos.com", ["prometheuses", "prometheusrules", "scrapeconfigs", "servicemonitors"], MANAGE),
    rule(ISTIO, ROUTES, ["delete"]),
    rule(ISTIO, ["virtualservices"], ["list"], ["kube-apiserver"]),
    rule("operator.gardener.cloud", ["gardens"], READ),
    whole("operator.victoriametrics.com", READ),
    whole("resources.gardener.cloud", MANAGE_ALL),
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

/** With `bind` and `escalate` among them, the gardenlet is in effect its cluster's administrator. */
export function rbac(settings: Settings): KubeObject[] {
  const subjects = [accountSubject(NAMESPACE, settings.imports.deploymentConfiguration.serviceAccountName)];
  const everywhere = (name: string, rules: Rule[]): KubeObject[] =>
    boundRole({ name, labels: LABELS }, rules, subjects);
  return [
    ...everywhere(ROLE, [...kubernetesRules(settings), ...customRules(settings)]),
    ...everywhere(`${ROLE}:apiserver-sni`, SNI_RULES),
    ...everywhere(`${ROLE}:managed-istio`, ISTIO_RULES),
    ...boundRole(metadataOf(ROLE), [rule("apps", ["daemonsets"], ["create"])], subjects),
  ];
}
