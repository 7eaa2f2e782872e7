import type { SeedSpec } from "../../../../schemas/gardenlet/types.ts";
import { valueAt, type FieldPath } from "../../../imports/index.ts";

/** Fields that Gardener does not require, each with what happens without it. */
const EFFECTS = {
  backup: "so the etcds of this Seed's Shoots have no backups",
  "networks.blockCIDRs":
    "so the Shoots' webhooks can reach the cloud's metadata service. List its address, such as 169.254.169.254/32, or write [] if there is none",
  "networks.nodes": "so the network policies of the Shoots' control planes do not shield the seed cluster's nodes",
  "networks.shootDefaults.services": "so this Seed takes only Shoots that name their own networks",
};

/** The warnings about a Seed that works, but is not fit for production. Each path starts at the spec. */
export function gapsOf(spec: SeedSpec): { path: FieldPath; message: string }[] {
  return Object.entries(EFFECTS)
    .map(([field, effect]) => ({ path: field.split("."), message: `is not set, ${effect}` }))
    .filter(({ path }) => valueAt(spec, path) === undefined);
}
