// The parts of a landscape that are installed in the cluster which its first part provides, whatever the imports list.
import type { ClusterReader } from "../../kube/reader.ts";
import type { ClusterName } from "./places.ts";

/** On the Lease, which every run writes anyway: whether the last run came from a file of its own. */
export const STANDALONE = "groundwork/standalone";

export interface InstalledPart {
  /** As `--only` names it. */
  name: string;
  /** It last ran from a file of its own, so no landscape needs to list it. */
  standalone: boolean;
}

export interface LaterParts {
  cluster: ClusterName;
  /** Leaves out what it may not read. */
  installedIn(cluster: ClusterReader): Promise<InstalledPart[]>;
  /** The names of those that the imports have. */
  listed: readonly string[];
}

export function droppedPartWarnings(installed: readonly InstalledPart[], listed: readonly string[]): string[] {
  return installed
    .filter(({ name, standalone }) => !standalone && !listed.includes(name))
    .map(
      ({ name }) =>
        `The imports have dropped ${name}, which runs on untended: all its objects and rights stay in force. ` +
        `To remove it, put its entry back and run: delete --only ${name}`,
    );
}
