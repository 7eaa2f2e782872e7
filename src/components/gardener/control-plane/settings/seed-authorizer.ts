import { has, type GardenerVersion } from "../../../../gardener-api/index.ts";
import type { GardenerInput } from "../model.ts";

/** Whether the restriction webhooks are registered. */
export function readSeedRestriction({ imports, findings }: GardenerInput, version: GardenerVersion): boolean {
  const authorizer = imports.rbac.seedAuthorizer.enabled ?? false;
  const { enabled, seedRestriction } = imports.gardenerAdmissionController;
  const path = ["rbac", "seedAuthorizer", "enabled"];
  const restrictionPath = ["gardenerAdmissionController", "seedRestriction", "enabled"];
  if (authorizer && enabled === false) {
    findings.error(
      path,
      "needs the admission controller, which serves it; gardenerAdmissionController.enabled is false",
    );
  } else if (seedRestriction.enabled && enabled === false) {
    findings.warn(restrictionPath, "has no effect, because the admission controller is disabled");
  }
  if (authorizer && seedRestriction.enabled === false) {
    findings.error(restrictionPath, "must be true or absent with the seed authorizer, which cannot judge new objects");
  }
  if (authorizer && !imports.virtualGarden.enabled && !has(version, "gardenletLeaseException")) {
    findings.warn(
      path,
      "if this cluster is also a Seed, give its gardenlet a Role for the Lease gardenlet-leader-election; " +
        "the seed authorizer no longer allows it",
    );
  }
  return seedRestriction.enabled ?? authorizer;
}
