import { Failure } from "../src/operation/model/failure.ts";
import { failureJson } from "../src/operation/reports/json.ts";
import { summaryLine } from "./commands/operations.ts";
import type { Context } from "./context.ts";
import type { Definition } from "./definitions/definition.ts";
import { reportFailure } from "./exit.ts";
import { resultStream } from "./exports.ts";
import { checkFlagValues } from "./flag-checks.ts";
import { openLog } from "./output/open-log.ts";
import { ReportedFailure } from "./output/parts.ts";

export type Runnable = Pick<Definition, "run" | "writesExports">;

/** Runs one command with its log, reports its failure, and gives the exit code. */
export async function perform(
  { run, writesExports }: Runnable,
  { args, flags, signal }: Pick<Context, "args" | "flags" | "signal">,
  warnings: string[],
): Promise<number> {
  const log = await openLog(flags);
  for (const warning of warnings) log.reporter.warn(warning);
  const results = writesExports ? resultStream(flags) : process.stdout;
  const print = (text: string): void => {
    log.settle(true);
    results.write(`${text}\n`);
  };
  try {
    checkFlagValues(flags);
    return await run({ args, flags, log, signal, print });
  } catch (error) {
    log.settle(false);
    if (error instanceof ReportedFailure) return reportFailure(error.cause, log.error);
    const code = reportFailure(error, log.error);
    if (flags.output === "json") print(JSON.stringify(failureJson(error), null, 2));
    else if (error instanceof Failure && error.changes.length > 0) print(`Failed after ${summaryLine(error.changes)}.`);
    return code;
  } finally {
    await log.close();
  }
}
