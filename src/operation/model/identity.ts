import type { ClusterName } from "./places.ts";

/** How a run tells its own objects from all others. */
export interface Identity {
  /** `<namespace>/<component>`. */
  installation: string;
  /** Distinguishes the installation from others of the same name in other runtime clusters. */
  id: string;
  /** What the marks on this cluster's objects call the cluster. */
  roleOf(cluster: ClusterName): string;
  /** The UIDs of a former installer's objects, which count as ours until they carry our marks or are pruned. */
  adopted: ReadonlySet<string>;
  /** The inventory as the run found it, by `keyOf`. */
  listed?: ReadonlySet<string>;
}
