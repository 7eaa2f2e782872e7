import type { Desired } from "../../../operation/plan.ts";
import { inRuntime, inSecond, serviceAccount } from "../../common/builders.ts";
import type { Material } from "../material.ts";
import { tokenSecretName, type Role } from "../names.ts";
import type { Settings } from "../settings/settings.ts";
import { deployedRoles, metadataOf } from "./placement.ts";

/** The ServiceAccounts of the pods and, in a virtual garden, those that hold the programs' rights there. */
export function accounts(settings: Settings, material: Pick<Material, "admissionController">): Desired[] {
  return deployedRoles(material).flatMap((role) => {
    const { deployment, access } = settings.programs[role];
    const account = serviceAccount(metadataOf(role, deployment.serviceAccountName));
    const inVirtualGarden = settings.garden === "second" && access.user === undefined;
    return [inRuntime(account), ...(inVirtualGarden ? [inSecond(account)] : [])];
  });
}

/** The virtual garden's token controller fills it in, and removes it if the account does not exist yet. */
export function tokenSecret(settings: Settings, role: Role): Desired {
  const account = settings.programs[role].deployment.serviceAccountName;
  const annotations = { "kubernetes.io/service-account.name": account };
  return inSecond({
    apiVersion: "v1",
    kind: "Secret",
    metadata: { ...metadataOf(role, tokenSecretName(account)), annotations },
    type: "kubernetes.io/service-account-token",
  });
}
