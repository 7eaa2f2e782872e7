import type { KubeObject } from "../../../../../kube/index.ts";
import { accountSubject, boundRole, userSubject, type Subject } from "../../../../../manifests/index.ts";
import { NAMESPACE } from "../../../common/names.ts";
import type { Material } from "../../material.ts";
import type { ControlPlaneSettings } from "../../model.ts";
import { roleLabels, type Role } from "../../names.ts";
import { clusterRoleName, PROGRAMS, roleBindingName } from "../../programs/index.ts";

/** Who holds a program's rights in the garden. */
export function subjectOf({ programs }: ControlPlaneSettings, role: Role): Subject {
  const { access, deployment } = programs[role];
  return access.user ? userSubject(access.user) : accountSubject(NAMESPACE, deployment.serviceAccountName);
}

/** A program's ClusterRole and bindings. */
export function programRbac(
  settings: ControlPlaneSettings,
  material: Pick<Material, "subjects">,
  role: Role,
): KubeObject[] {
  const program = PROGRAMS[role];
  const subjects = [...(material.subjects[role] ?? [subjectOf(settings, role)])];
  const metadata = { name: clusterRoleName(role), labels: roleLabels(role) };
  return [
    ...boundRole(metadata, program.rules(settings), subjects, roleBindingName(role)),
    ...(program.furtherBindings?.(subjects) ?? []),
  ];
}
