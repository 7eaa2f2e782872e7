import type { ControlPlaneSettings } from "../model.ts";
import type { Role } from "../names.ts";
import { admissionControllerProgram } from "./admission-controller/index.ts";
import { apiServerProgram } from "./apiserver/index.ts";
import { controllerManagerProgram } from "./controller-manager/index.ts";
import type { Program } from "./program.ts";
import { schedulerProgram } from "./scheduler/index.ts";

/**
 * The programs of the control plane. To add one, give it a block and an image in the schema of the imports, a folder
 * beside these, and a row here. The API server rolls out first, and all the others together after it.
 */
export const PROGRAMS: Record<Role, Program> = {
  apiserver: apiServerProgram,
  "controller-manager": controllerManagerProgram,
  scheduler: schedulerProgram,
  "admission-controller": admissionControllerProgram,
};

export const ROLES = Object.keys(PROGRAMS) as Role[];

export function byRole<T>(make: (role: Role) => T): Record<Role, T> {
  return Object.fromEntries(ROLES.map((role) => [role, make(role)])) as Record<Role, T>;
}

/** The programs that run. */
export function deployedRoles(
  settings: ControlPlaneSettings,
  material: { admissionController?: object | boolean },
): Role[] {
  return ROLES.filter((role) => PROGRAMS[role].isEnabled?.(settings, material) ?? true);
}

export function clusterRoleName(role: Role): string {
  return `gardener.cloud:system:${role}`;
}

/** The ClusterRoleBinding that gives a program its own ClusterRole. */
export function roleBindingName(role: Role): string {
  return PROGRAMS[role].roleBinding ?? clusterRoleName(role);
}
