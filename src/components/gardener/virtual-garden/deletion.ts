import { describeRef, refOf, secretRef, type ClusterReader } from "../../../kube/index.ts";
import { Refusal, type Removal } from "../../../operation/index.ts";
import { NAMESPACE } from "../names.ts";
import { ORDINALS } from "./etcd/view.ts";
import { BOOTSTRAP, claimRef, ENCRYPTION_SECRET, placed } from "./names.ts";
import type { GardenSettings } from "./settings/index.ts";

/** What `--purge` removes here. It never deletes a volume, and so refuses while one could need the keys. */
export async function purgedOfGarden({ etcd, kubernetes }: GardenSettings, runtime: ClusterReader): Promise<Removal[]> {
  const claims = await Promise.all(ORDINALS.flatMap((ordinal) => (etcd ? runtime.get(claimRef(ordinal)) : [])));
  const names = claims.flatMap((live) => (live ? describeRef(refOf(live)) : []));
  if (names.length > 0) {
    throw new Refusal(
      `--purge would delete the keys to the data in ${names.join(", ")}. Run delete without it; to give that data up, then delete the claims and purge.`,
    );
  }
  return [
    ...(etcd ? [{ ...placed(BOOTSTRAP), unmarked: true }] : []),
    ...(kubernetes ? [placed(secretRef(NAMESPACE, ENCRYPTION_SECRET.name))] : []),
  ];
}
