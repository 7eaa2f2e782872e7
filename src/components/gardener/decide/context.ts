import type { Findings } from "../../../imports/findings.ts";
import type { Credential } from "../../../operation/plan.ts";
import type { Observed } from "../observe/index.ts";
import type { Settings } from "../settings/index.ts";
import type { Restored } from "./credentials/restore.ts";

/** What every decision starts from, and where it leaves its words. */
export interface DecideContext {
  settings: Settings;
  observed: Observed;
  restored: Restored | undefined;
  now: Date;
  findings: Findings;
  /** Short fingerprints of what we made or adopted. Decisions add to it. */
  known: Set<string>;
  keyChanges: string[];
  credentials: Credential[];
  pending: string[];
}

/** One step of something that changes over several roll-outs. The first is where it stands now. */
export type Steps<Step> = [Step & { title: string }, ...(Step & { title: string })[]];

/** Once a thing has taken its last step, it stays there while others go on. */
export function stepAt<Step>(steps: Steps<Step>, index: number): Step {
  return steps[Math.min(index, steps.length - 1)] ?? steps[0];
}
