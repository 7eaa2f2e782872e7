import { CORE_VERSION, type Seed } from "../../../../gardener-api/index.ts";
import { hasStatus, type ClusterReader, type Live } from "../../../../kube/index.ts";

export interface Shoot {
  spec?: { seedName?: string; dns?: { domain?: string } };
}

/** Undefined if the Gardener API cannot say. Its APIService may count as available while it fails every request. */
async function listAll<Model>(garden: ClusterReader, kind: string): Promise<Live<Model>[] | undefined> {
  try {
    // Not watched, because the status of these objects changes all the time.
    return await garden.list<Model>({ apiVersion: CORE_VERSION, kind, watch: false });
  } catch (error) {
    if (hasStatus(error, 500, 502, 503, 504)) return undefined;
    throw error;
  }
}

export function listSeeds(garden: ClusterReader): Promise<Live<Seed>[] | undefined> {
  return listAll<Seed>(garden, "Seed");
}

export function listShoots(garden: ClusterReader): Promise<Live<Shoot>[] | undefined> {
  return listAll<Shoot>(garden, "Shoot");
}
