// The parts of a landscape that are installed in its garden, whatever the imports list.
import type { ClusterReader } from "../../kube/reader.ts";
import type { ClusterName } from "./places.ts";

/**
 * An annotation of the Lease, which every run writes anyway. It says whether the last run came from a file of its own.
 */
export const STANDALONE = "groundwork/standalone";

export interface InstalledPart {
  /** As `--only` names it. */
  name: string;
  /** The part last ran from a file of its own, so no landscape needs to list it. */
  standalone: boolean;
}

export interface LaterParts {
  cluster: ClusterName;
  /** Leaves out the parts that the user may not read. */
  installedIn(cluster: ClusterReader): Promise<InstalledPart[]>;
  /** The names of the parts that the imports have. */
  listed: readonly string[];
}

export function droppedPartWarnings(installed: readonly InstalledPart[], listed: readonly string[]): string[] {
  return installed
    .filter(({ name, standalone }) => !standalone && !listed.includes(name))
    .map(
      ({ name }) =>
        `The imports have dropped ${name}, but it is still installed. Groundwork no longer updates it, and all its objects and rights stay. ` +
        `To remove it, put its entry back and run: delete --only ${name}`,
    );
}
