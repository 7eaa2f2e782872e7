import { serviceAccount, tokenSecret } from "../../../../../manifests/index.ts";
import { inRuntime, inVirtualGarden, type Desired } from "../../../../../operation/index.ts";
import { VIRTUAL_GARDEN } from "../../../common/names.ts";
import type { Material } from "../../material.ts";
import { metadataOf } from "../../metadata.ts";
import type { ControlPlaneSettings } from "../../model.ts";
import { tokenSecretName, type Role } from "../../names.ts";
import { deployedRoles } from "../../programs/index.ts";

/** The ServiceAccounts of the pods and, in a virtual garden, those that hold the programs' rights there. */
export function accounts(settings: ControlPlaneSettings, material: Pick<Material, "admissionController">): Desired[] {
  const roles = deployedRoles(settings, material);
  const account = (role: Role) => serviceAccount(metadataOf(role, accountOf(settings, role)));
  const withAccountThere = roles.filter(
    (role) => settings.garden === VIRTUAL_GARDEN && !settings.programs[role].access.user,
  );
  return [
    ...onePerAccount(settings, roles).map((role) => inRuntime(account(role))),
    ...onePerAccount(settings, withAccountThere).map((role) => inVirtualGarden(account(role))),
  ];
}

export function tokenSecrets(settings: ControlPlaneSettings, roles: readonly Role[], suffix?: string): Desired[] {
  return onePerAccount(settings, roles).map((role) => {
    const account = accountOf(settings, role);
    return inVirtualGarden(tokenSecret(metadataOf(role, tokenSecretName(account, suffix)), account));
  });
}

function accountOf({ programs }: ControlPlaneSettings, role: Role): string {
  return programs[role].deployment.serviceAccountName;
}

/** Programs may share an account. */
function onePerAccount(settings: ControlPlaneSettings, roles: readonly Role[]): Role[] {
  return roles.filter(
    (role) => roles.find((other) => accountOf(settings, other) === accountOf(settings, role)) === role,
  );
}
