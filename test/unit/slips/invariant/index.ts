// What must hold after every step. It judges by what the stand-ins hold and have seen, and asks the engine nothing.
import { judgeEffects } from "./effects.ts";
import { judgeStatus } from "./health.ts";
import { judgeLosses } from "./losses.ts";
import { judgeOwners } from "./owners.ts";
import { judgeProgress } from "./progress.ts";
import { judgeReports } from "./reports.ts";
import { judgeRestores } from "./restores.ts";
import { judgeStores } from "./stores.ts";
import { judgeWriters } from "./writers.ts";

export { judgeRepeatedRestore } from "./restores.ts";
export { judgeQuiet } from "./writers.ts";
export { judgeStores };

/** `before` and `after` are the world around one command. */
export function judgeRun(before, after, run) {
  judgeLosses(before, after, run);
  judgeRestores(before, after, run);
  judgeOwners(before, after, run);
  judgeStores(after, run.fileLog);
  judgeReports(before, after, run);
  judgeEffects(before, run);
  judgeWriters(run);
  judgeProgress(before, run);
  if (run.operation === "status") judgeStatus(after, run);
}
