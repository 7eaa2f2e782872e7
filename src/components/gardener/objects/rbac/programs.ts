import type { KubeObject } from "../../../../kube/index.ts";
import { accountSubject, binding, boundRole, READ, rule, userSubject, when } from "../../../../manifests/index.ts";
import type { Rule, Subject } from "../../../../manifests/index.ts";
import type { Material } from "../material.ts";
import { NAMESPACE, roleBindingName, roleLabels, type Role } from "../../names.ts";
import type { Settings } from "../../settings/model.ts";
import { has } from "../../settings/versions.ts";
import { CORE, OPERATIONS, SECURITY, SEED_MANAGEMENT } from "../api-groups.ts";

/** Who holds a program's rights in the garden. */
export function subjectOf({ programs }: Settings, role: Role): Subject {
  const { access, deployment } = programs[role];
  return access.user ? userSubject(access.user) : accountSubject(NAMESPACE, deployment.serviceAccountName);
}

/** A program's ClusterRole and bindings. */
export function programRbac(settings: Settings, material: Pick<Material, "subjects">, role: Role): KubeObject[] {
  const subjects = [...(material.subjects[role] ?? [subjectOf(settings, role)])];
  const labels = roleLabels(role);
  const name = `gardener.cloud:system:${role}`;
  const own = boundRole({ name, labels }, rulesOf(settings, role), subjects, roleBindingName(role));
  if (role !== "apiserver") return own;
  const delegator = { kind: "ClusterRole", name: "system:auth-delegator" };
  const reader = { kind: "Role", name: "extension-apiserver-authentication-reader" };
  return [
    ...own,
    binding({ name: "gardener.cloud:apiserver:auth-delegator", labels }, delegator, subjects),
    binding({ name: "gardener.cloud:apiserver:auth-reader", namespace: "kube-system", labels }, reader, subjects),
  ];
}

function rulesOf(settings: Settings, role: Role): Rule[] {
  if (role === "scheduler") return schedulerRules(settings);
  return role === "admission-controller" ? admissionRules(settings) : [rule("*", ["*"], ["*"])];
}

function schedulerRules({ imports }: Settings): Rule[] {
  const { resourceName } = imports.gardenerScheduler.componentConfiguration.config.leaderElection;
  const lease = resourceName ?? "gardener-scheduler-leader-election";
  return [
    rule(["", "events.k8s.io"], ["events"], ["create", "patch", "update"]),
    rule("", ["configmaps"], [...READ, "create", "update", "patch", "delete"]),
    rule(CORE, ["cloudprofiles", "namespacedcloudprofiles", "projects", "seeds"], READ),
    rule(CORE, ["shoots", "shoots/status"], [...READ, "update", "patch"]),
    rule(CORE, ["shoots/binding"], ["update"]),
    rule("coordination.k8s.io", ["leases"], ["create"]),
    rule("coordination.k8s.io", ["leases"], ["get", "watch", "update"], [lease]),
  ];
}

function admissionRules({ version }: Settings): Rule[] {
  const core = [
    "backupbuckets",
    "backupentries",
    "controllerdeployments",
    "controllerinstallations",
    "projects",
    "secretbindings",
    "seeds",
    "shoots",
    ...when(has(version, "admissionCoversInternalSecrets"), "internalsecrets", "shootstates"),
  ];
  return [
    rule(CORE, core, READ),
    rule(SECURITY, ["credentialsbindings"], READ),
    rule(SEED_MANAGEMENT, ["gardenlets", "managedseeds"], READ),
    rule(OPERATIONS, ["bastions"], READ),
    rule("", ["configmaps", "namespaces", "secrets", "serviceaccounts"], READ),
    rule("coordination.k8s.io", ["leases"], READ),
    rule("certificates.k8s.io", ["certificatesigningrequests"], READ),
    rule("authorization.k8s.io", ["subjectaccessreviews"], ["create"]),
  ];
}
