import { gardenletSkew, MAX_GARDENLET_LAG } from "../../../gardener-api/index.ts";
import { releaseOf } from "../../../imports/index.ts";

/** Why a gardenlet of this version would exit with that API server. The gardenlet ignores a suffix such as `-dev`. */
export function skewReason(gardenlet: string, apiServer: string): string | undefined {
  switch (gardenletSkew(releaseOf(gardenlet), releaseOf(apiServer))) {
    case "too-new":
      return `a gardenlet of ${gardenlet} cannot be newer than Gardener's API server, which is ${apiServer}. Upgrade the control plane first`;
    case "too-old":
      return `a gardenlet of ${gardenlet} is more than ${MAX_GARDENLET_LAG} minor versions behind Gardener's API server, which is ${apiServer}`;
    case "supported":
      return undefined;
  }
}
