import compare from "semver/functions/compare.js";
import minorOf from "semver/functions/minor.js";
import { releaseOf } from "../../../imports/index.ts";
import { MOST_BEHIND } from "./versions.ts";

/** Why a gardenlet of this version would exit beside that API server. */
export function whySkewed(gardenlet: string, apiServer: string): string | undefined {
  if (compare(releaseOf(gardenlet), releaseOf(apiServer)) > 0) {
    return `a gardenlet of ${gardenlet} cannot be newer than Gardener's API server, which is ${apiServer}. Upgrade the control plane first`;
  }
  if (minorOf(apiServer) - minorOf(gardenlet) <= MOST_BEHIND) return undefined;
  return `a gardenlet of ${gardenlet} is more than ${MOST_BEHIND} minor versions behind Gardener's API server, which is ${apiServer}`;
}

/** Why a gardenlet cannot go from one version to the other. Each migrates at its start what the one before has left. */
export function whyNoStep(from: string, to: string, allowDowngrade: boolean): string | undefined {
  const minors = minorOf(to) - minorOf(from);
  if (minors > 1)
    return `the gardenlet runs ${from}, and cannot skip a minor version. Go to v1.${minorOf(from) + 1} first`;
  if (compare(releaseOf(to), releaseOf(from)) >= 0 || (minors === 0 && allowDowngrade)) return undefined;
  const remedy =
    minors === 0
      ? "Pass --allow-downgrade to go back to that patch release"
      : "It cannot go back to an earlier minor version";
  return `the gardenlet runs ${from}, which is newer than ${to}. ${remedy}`;
}
