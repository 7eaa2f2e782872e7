import type { V1RuleWithOperations, V1ValidatingWebhook } from "@kubernetes/client-node";
import { CORE_GROUP, GARDEN_ROLE_LABEL, has } from "../../../../../../gardener-api/index.ts";
import { webhookRule as on, when } from "../../../../../../manifests/index.ts";
import { OPERATIONS_GROUP, RBAC_GROUP } from "../../../api-groups.ts";
import type { ControlPlaneSettings } from "../../../model.ts";

/** What one handler of the admission controller is asked about. */
export interface Hook extends Pick<V1ValidatingWebhook, "namespaceSelector" | "objectSelector"> {
  /** Without `.gardener.cloud`. */
  name: string;
  /** Below `/webhooks/`; the name by default. */
  path?: string;
  rules: V1RuleWithOperations[];
  /** The webhook is meant to guard one of our own objects. */
  exemptsNothing?: boolean;
}

const C = ["CREATE"];
const U = ["UPDATE"];
const CU = [...C, ...U];
const CUD = [...CU, "DELETE"];

const onCore = (operations: string[], resources: string[]) => on(operations, resources, CORE_GROUP, "v1beta1");

const projects = { matchLabels: { [GARDEN_ROLE_LABEL]: "project" } };
const usersProjects = { ...projects, matchExpressions: [{ key: "app", operator: "NotIn", values: ["gardener"] }] };

export function mutatingHooks(): Hook[] {
  const rules = [on(CU, ["secrets"]), onCore(CU, ["internalsecrets"])];
  return [{ name: "sync-provider-secret-labels", rules, namespaceSelector: projects }];
}

export function validatingHooks(settings: ControlPlaneSettings): Hook[] {
  const { server } = settings.imports.gardenerAdmissionController.componentConfiguration.config;
  const limits = (server.resourceAdmissionConfiguration?.limits ?? []).map(({ apiGroups, apiVersions, resources }) => ({
    operations: CU,
    // Kubernetes refuses a wildcard beside other entries.
    apiGroups: alone(apiGroups),
    apiVersions: alone(apiVersions),
    resources: alone(resources),
    scope: "*",
  }));
  const shootConfig = {
    rules: [on(CU, ["shoots"], CORE_GROUP, "*"), on(U, ["configmaps"])],
    namespaceSelector: projects,
  };
  return [
    { name: "validate-namespace-deletion", rules: [on(["DELETE"], ["namespaces"])], namespaceSelector: projects },
    { name: "validate-kubeconfig-secrets", rules: [on(CU, ["secrets"])], namespaceSelector: usersProjects },
    ...when(limits.length > 0, { name: "validate-resource-size", rules: limits, namespaceSelector: usersProjects }),
    ...when(settings.seedRestriction, ...restrictionHooks(settings)),
    {
      name: "internal-domain-secret",
      path: "admission/validate-internal-domain",
      rules: [on(CUD, ["secrets"])],
      objectSelector: { matchLabels: { [GARDEN_ROLE_LABEL]: "internal-domain" } },
      exemptsNothing: true,
    },
    { name: "audit-policies", ...shootConfig },
    { name: "authentication-configurations", path: "authentication-configuration", ...shootConfig },
    { name: "authorization-configurations", path: "authorization-configuration", ...shootConfig },
    {
      name: "shoot-kubeconfig-secret-ref",
      path: "validate-shoot-kubeconfig-secret-ref",
      rules: [on(U, ["secrets"])],
      namespaceSelector: projects,
    },
    {
      name: "update-restriction",
      rules: [on(CUD, ["secrets", "configmaps"])],
      objectSelector: { matchLabels: { "gardener.cloud/update-restriction": "true" } },
    },
  ];
}

function restrictionHooks({ version }: ControlPlaneSettings): Hook[] {
  const internalSecrets = when(has(version, "admissionCoversInternalSecrets"), "internalsecrets");
  const seedRules = [
    on(C, ["configmaps", "secrets", "serviceaccounts"]),
    on(C, ["clusterrolebindings"], RBAC_GROUP),
    on(C, ["leases"], "coordination.k8s.io"),
    on(C, ["certificatesigningrequests"], "certificates.k8s.io"),
    onCore(C, ["backupentries", "internalsecrets", "shootstates"]),
    onCore([...C, "DELETE"], ["backupbuckets"]),
    onCore(CUD, ["seeds"]),
    on(C, ["bastions"], OPERATIONS_GROUP, "v1alpha1"),
  ];
  const shootRules = [
    on(C, ["configmaps", "secrets"]),
    onCore(C, ["backupbuckets", "backupentries", "projects", "shoots", ...internalSecrets]),
  ];
  return [
    { name: "seed-restriction", path: "admission/seedrestriction", rules: seedRules },
    { name: "shoot-restriction", path: "admission/shootrestriction", rules: shootRules },
  ];
}

function alone(list: string[]): string[] {
  return list.includes("*") ? ["*"] : list;
}
