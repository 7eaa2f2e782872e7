import { hasStatus, type ClusterReader, type Live } from "../../../kube/index.ts";
import { CORE_VERSION } from "./landscape.ts";

export interface Seed {
  spec?: object;
  status?: { gardener?: { version?: string } };
}

/** More than any landscape has. `watch` does not follow a list with a limit, and a Seed's status changes all the time. */
const MOST_SEEDS = 100_000;

/** Undefined if the Gardener API cannot say. Its APIService may count as available while it fails every request. */
export async function listSeeds(garden: ClusterReader): Promise<Live<Seed>[] | undefined> {
  try {
    return await garden.list<Seed>({ apiVersion: CORE_VERSION, kind: "Seed", limit: MOST_SEEDS });
  } catch (error) {
    if (hasStatus(error, 500, 502, 503, 504)) return undefined;
    throw error;
  }
}
