import type { Findings } from "../../../../imports/index.ts";
import type { BackupChoice } from "../backup/choice.ts";
import type { LiveGarden } from "../observe/index.ts";
import type { GardenSettings } from "../settings/index.ts";
import type { GardenState } from "../state.ts";

/** What every decision about etcd and the garden starts from. */
export interface GardenContext {
  settings: GardenSettings;
  live: LiveGarden;
  stored: GardenState | undefined;
  /** From `restoreFrom`. */
  restored: GardenState | undefined;
  /** A sign of a Gardener whose data lies in no etcd of ours, or whose keys are unknown. */
  predecessor: string | undefined;
  choice: BackupChoice;
  /** The keys that earlier exports have held, or that `restoreFrom` holds. */
  exportedKeys: string[];
  allowDowngrade: boolean;
  now: Date;
  findings: Findings;
}
