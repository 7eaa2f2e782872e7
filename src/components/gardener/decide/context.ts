import type { Findings } from "../../../imports/index.ts";
import type { Observed } from "../observe/index.ts";
import type { Settings } from "../settings/index.ts";
import type { Restored } from "./credentials/restore.ts";

/** What every decision starts from. */
export interface DecideContext {
  settings: Settings;
  observed: Observed;
  restored: Restored | undefined;
  now: Date;
  findings: Findings;
  /** Short fingerprints of what we made or adopted. */
  known: ReadonlySet<string>;
}
