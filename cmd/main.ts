import { drainOutput } from "./drain.ts";
import { EXIT, reportFailure } from "./exit.ts";
import { runProgram } from "./program.ts";

// If the event loop ever ran dry before the work was done, Node would exit with this code.
process.exitCode = EXIT.failed;

const interruption = new AbortController();
for (const name of ["SIGTERM", "SIGINT", "SIGHUP"] as const) {
  // `once`: a second signal ends the process at once.
  process.once(name, () => interruption.abort(new Error(`Stopped by ${name}. Run again to finish the job.`)));
}
for (const stream of [process.stdout, process.stderr]) {
  // A reader that has gone away, such as `head`, must not end a run between two writes.
  stream.on("error", () => {});
}

void runProgram(process.argv.slice(2), interruption.signal)
  .catch((error: unknown) => ({
    code: reportFailure(error, (text) => process.stderr.write(`${text}\n`)),
    deadlineMs: 0,
  }))
  .then(async (ending) => process.exit(await drainOutput(ending, interruption.signal)));
