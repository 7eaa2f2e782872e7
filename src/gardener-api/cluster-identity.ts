import type { V1ConfigMap } from "@kubernetes/client-node";
import { configMapRef, type ClusterReader } from "../kube/index.ts";

/** The ConfigMap in which Gardener names a cluster. A garden has one, and so does each Seed and each Shoot. */
export const CLUSTER_IDENTITY = configMapRef("kube-system", "cluster-identity");

const GARDEN_ORIGIN = "gardener-apiserver";

export interface ClusterIdentity {
  identity: string;
  /** Who wrote the ConfigMap: `gardener-apiserver`, `seed` or `shoot`. */
  origin: string;
}

/** The identity that Gardener has given this cluster, in any role. */
export async function readClusterIdentity(cluster: ClusterReader): Promise<ClusterIdentity | undefined> {
  const live = await cluster.get<V1ConfigMap>(CLUSTER_IDENTITY);
  const { "cluster-identity": identity, origin = GARDEN_ORIGIN } = live?.data ?? {};
  return identity === undefined ? undefined : { identity, origin };
}

/** The landscape's identity, as Gardener's API server wrote it. A cluster's identity as a Seed or a Shoot does not count. */
export async function readGardenIdentity(garden: ClusterReader): Promise<string | undefined> {
  const found = await readClusterIdentity(garden);
  return found?.origin === GARDEN_ORIGIN ? found.identity : undefined;
}
