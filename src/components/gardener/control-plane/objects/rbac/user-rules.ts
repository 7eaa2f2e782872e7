import { CORE_GROUP, has, type GardenerVersion } from "../../../../../gardener-api/index.ts";
import { READ, rule, when, type Rule } from "../../../../../manifests/index.ts";
import {
  OPERATIONS_GROUP,
  RBAC_GROUP,
  SECURITY_GROUP,
  SEED_MANAGEMENT_GROUP,
  SETTINGS_GROUP,
} from "../../api-groups.ts";

const WRITE = [...READ, "create", "update", "patch", "delete"];
const MANAGE = [...WRITE, "deletecollection"];

/** The verbs that Gardener's own authorizer asks for before it allows certain changes. */
const CUSTOM_VERBS = [
  "manage-members",
  "mark-self-hosted",
  "modify-spec-kubernetes",
  "modify-spec-machineimages",
  "modify-spec-providerconfig",
  "modify-spec-tolerations-whitelist",
];

/** What administrators manage and viewers read alike. */
function landscapeRules(version: GardenerVersion, verbs: readonly string[]): Rule[] {
  const groups = [SEED_MANAGEMENT_GROUP, OPERATIONS_GROUP, "dashboard.gardener.cloud"];
  return [
    rule([...groups, ...when(has(version, "settingsGroup"), SETTINGS_GROUP)], ["*"], verbs),
    rule("", ["endpoints", "events", "namespaces", "resourcequotas", "services"], verbs),
    rule("discovery.k8s.io", ["endpointslices"], verbs),
    rule("events.k8s.io", ["events"], verbs),
    rule(RBAC_GROUP, ["clusterroles", "clusterrolebindings", "roles", "rolebindings"], verbs),
    rule("admissionregistration.k8s.io", ["mutatingwebhookconfigurations", "validatingwebhookconfigurations"], verbs),
    rule("apiregistration.k8s.io", ["apiservices"], verbs),
    rule("apiextensions.k8s.io", ["customresourcedefinitions"], verbs),
    rule("coordination.k8s.io", ["leases"], verbs),
  ];
}

export function adminRules(version: GardenerVersion): Rule[] {
  return [
    rule(CORE_GROUP, ["*"], [...MANAGE, ...CUSTOM_VERBS]),
    rule(SECURITY_GROUP, ["credentialsbindings", "workloadidentities"], MANAGE),
    ...landscapeRules(version, MANAGE),
    rule("certificates.k8s.io", ["certificatesigningrequests"], [...MANAGE, "approve", "deny"]),
  ];
}

export function viewerRules(version: GardenerVersion): Rule[] {
  const core = [
    "backupbuckets",
    "backupentries",
    "cloudprofiles",
    "controllerinstallations",
    "namespacedcloudprofiles",
    "projects",
    "quotas",
    "seeds",
    "shoots",
  ];
  return [
    rule(CORE_GROUP, core, READ),
    rule(SECURITY_GROUP, ["credentialsbindings"], READ),
    ...landscapeRules(version, READ),
  ];
}

/** What project members manage and project viewers read alike. */
function projectRules(version: GardenerVersion, verbs: readonly string[]): Rule[] {
  return [
    rule("", ["events", "resourcequotas", "serviceaccounts"], READ),
    rule("events.k8s.io", ["events"], READ),
    rule("", ["configmaps"], verbs),
    rule(CORE_GROUP, ["quotas", "secretbindings", "shoots"], verbs),
    rule(SECURITY_GROUP, ["credentialsbindings"], verbs),
    rule(OPERATIONS_GROUP, ["bastions"], verbs),
    rule(RBAC_GROUP, ["roles", "rolebindings"], verbs),
    ...when(has(version, "settingsGroup"), rule(SETTINGS_GROUP, ["openidconnectpresets"], verbs)),
    rule(CORE_GROUP, ["shoots/viewerkubeconfig"], ["create"]),
  ];
}

export function projectMemberRules(version: GardenerVersion): Rule[] {
  return [
    ...projectRules(version, MANAGE),
    rule("", ["secrets"], MANAGE),
    rule(SECURITY_GROUP, ["workloadidentities"], MANAGE),
    rule(CORE_GROUP, ["namespacedcloudprofiles"], WRITE),
    rule(CORE_GROUP, ["shoots/adminkubeconfig"], ["create"]),
    rule(CORE_GROUP, ["shoots/finalizers"], ["update"]),
  ];
}

export function projectViewerRules(version: GardenerVersion): Rule[] {
  return [...projectRules(version, READ), rule(CORE_GROUP, ["namespacedcloudprofiles"], READ)];
}

export function accountManagerRules(): Rule[] {
  return [rule("", ["serviceaccounts"], MANAGE), rule("", ["serviceaccounts/token"], ["create"])];
}

/** What every authenticated user may read. */
export function globalReadRules(version: GardenerVersion): Rule[] {
  const registrations = when(has(version, "usersReadControllerRegistrations"), "controllerregistrations");
  return [
    rule(CORE_GROUP, ["cloudprofiles", "exposureclasses", "seeds", ...registrations], READ),
    rule("apiextensions.k8s.io", ["customresourcedefinitions"], READ),
  ];
}
