// What `diagnose` and `history` examine: the control plane, with the checks and the clusters of its later parts.
import { gardener } from "../components/gardener/index.ts";
import { stateClusterOf } from "../imports/clusters.ts";
import type { ClusterAccess } from "../imports/kubeconfig/index.ts";
import type { Installation } from "../operation/diagnosis/reach.ts";
import { firstInput, partsOf, type Part, type Parts } from "../operation/parts/list.ts";
import { PART_KINDS } from "./table.ts";

/** For a command that has kubeconfigs and no imports. */
export function installationIn(clusters: Record<string, ClusterAccess>): Installation {
  return { component: gardener, clusters, parts: PART_KINDS.flatMap(({ diagnosis }) => diagnosis ?? []) };
}

/** The cluster that holds a later part's state, unless that is the garden. */
function ownClusterOf({ input, provided }: Part): ClusterAccess | undefined {
  const name = stateClusterOf(input.format);
  return provided === undefined || name === provided ? undefined : input.clusters[name];
}

/** Undefined unless the imports are Gardener's. A part's own cluster is added under the part's name. */
export function installationOf(parts: Parts): Installation | undefined {
  const { format, clusters, secrets } = firstInput(parts);
  if (format.name !== gardener.name) return undefined;
  const further = partsOf(parts).flatMap((part) => {
    const access = ownClusterOf(part);
    return access && access.cluster.server !== clusters.runtime?.cluster.server ? [[part.name, access] as const] : [];
  });
  return {
    ...installationIn({ ...clusters, ...Object.fromEntries(further) }),
    secrets: [...secrets, ...partsOf(parts).flatMap(({ input }) => input.secrets)],
  };
}
