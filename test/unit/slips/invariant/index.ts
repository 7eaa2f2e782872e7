// What must hold after every step. It judges by what the stand-ins hold and have seen, and asks the engine nothing.
import { judgeEffects } from "./effects.ts";
import { judgeLosses } from "./losses.ts";
import { judgeOwners } from "./owners.ts";
import { judgeProgress } from "./progress.ts";
import { judgeWriters } from "./writers.ts";

export { judgeStatus } from "./health.ts";
export { judgeBackups } from "./owners.ts";
export { judgeQuiet } from "./writers.ts";

/** `before` and `after` are the world around one command. */
export function judgeRun(before, after, run) {
  judgeLosses(before, after, run);
  judgeOwners(before, after, run);
  judgeEffects(before, run);
  judgeWriters(run);
  judgeProgress(before, run);
}
