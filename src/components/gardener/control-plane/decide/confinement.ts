import type { Findings } from "../../../../imports/index.ts";
import { SEEDS_ROLE } from "../../common/names.ts";
import type { ControlPlaneSettings } from "../model.ts";
import type { LiveControlPlane } from "../observe/index.ts";

const AUTHORIZER = ["rbac", "seedAuthorizer", "enabled"];
const RESTRICTION = ["gardenerAdmissionController", "seedRestriction", "enabled"];
const KEPT = "is not set, and stays on as in the adopted installation; set it to true or false";

/**
 * Decides whether the seed authorizer and the restriction webhooks are on. If the imports do not say, what an adopted
 * installation had on stays on.
 */
export function withConfinement(
  settings: ControlPlaneSettings,
  { confinement: live, admissionEnabled }: Pick<LiveControlPlane, "confinement" | "admissionEnabled">,
  findings: Findings,
): ControlPlaneSettings {
  const { imports } = settings;
  const authorizer = imports.rbac.seedAuthorizer.enabled;
  const restriction = imports.gardenerAdmissionController.seedRestriction.enabled;
  const keepsAuthorizer = authorizer === undefined && live.adopted.seedAuthorizer;
  const enabled = authorizer ?? keepsAuthorizer;
  const keepsRestriction = restriction === undefined && !enabled && admissionEnabled && live.adopted.seedRestriction;

  if (keepsAuthorizer) findings.warn(AUTHORIZER, KEPT);
  if (keepsRestriction) findings.warn(RESTRICTION, KEPT);
  if (authorizer === undefined && !enabled && live.confined) {
    findings.warn(AUTHORIZER, `is no longer set, so the role ${SEEDS_ROLE} gives every gardenlet every right again`);
  }
  if (enabled && !admissionEnabled) {
    const remedy = keepsAuthorizer
      ? ". To give gardenlets every right instead, set rbac.seedAuthorizer.enabled to false"
      : "";
    findings.error(
      ["gardenerAdmissionController", "enabled"],
      `must be true for the seed authorizer; this installation has it off${remedy}`,
    );
  }
  return {
    ...settings,
    imports: { ...imports, rbac: { ...imports.rbac, seedAuthorizer: { enabled } } },
    seedRestriction: restriction ?? (enabled || keepsRestriction),
    adopted: { seedAuthorizer: keepsAuthorizer, seedRestriction: keepsRestriction },
  };
}
