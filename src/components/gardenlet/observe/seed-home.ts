// Whether the seed cluster is the one that the Seed belongs to. The gardenlet does not check this: it would take the
// Seed over from any cluster.
import { readClusterIdentity, type Seed } from "../../../gardener-api/index.ts";
import type { ClusterReader, Live } from "../../../kube/index.ts";
import { readClusterUid } from "../../../operation/index.ts";
import type { Marker } from "../names.ts";
import type { GardenletState } from "../state.ts";

/** The names by which a Seed may know a cluster. */
export interface ClusterIds {
  /** Of the namespace `kube-system`. */
  uid: string | undefined;
  published: Awaited<ReturnType<typeof readClusterIdentity>>;
}

export async function readClusterIds(cluster: ClusterReader): Promise<ClusterIds> {
  const [uid, published] = await Promise.all([readClusterUid(cluster), readClusterIdentity(cluster)]);
  return { uid, published };
}

/** The id of the cluster that the Seed belongs to, if that is another cluster than this one. */
export function otherHomeOf(
  { seed, marker }: { seed: Live<Seed> | undefined; marker: Marker | undefined },
  { uid, published }: ClusterIds,
  state: Pick<GardenletState, "replaces"> | undefined,
): string | undefined {
  const recorded = seed?.status?.clusterIdentity;
  if (!seed || recorded === undefined) return undefined;
  const home = marker?.movedTo ?? recorded;
  // A garden that was restored to an earlier time may still name a cluster that this one has replaced.
  if ([uid, published?.identity, ...(state?.replaces ?? [])].includes(home)) return undefined;
  // The gardenlet deletes the ConfigMap cluster-identity while the Seed is being deleted.
  if (state && seed.metadata.deletionTimestamp && !published) return undefined;
  return home;
}

export function describeOtherHome(seed: string, home: string, { uid, published }: ClusterIds): string {
  const here = published?.identity === undefined || published.identity === home ? uid : published.identity;
  return `The Seed ${seed} belongs to the cluster ${home}, and the Target of the seed cluster leads to ${here}.`;
}
