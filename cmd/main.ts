import { drainOutput } from "./drain.ts";
import { EXIT, reportFailure } from "./exit.ts";
import { runProgram } from "./program.ts";

// If the event loop ever became empty before the work was done, Node would exit with this code.
process.exitCode = EXIT.failed;

const interruption = new AbortController();
for (const name of ["SIGTERM", "SIGINT", "SIGHUP"] as const) {
  // With `once`, a second signal ends the process immediately.
  process.once(name, () => interruption.abort(new Error(`Stopped by ${name}. Run again to finish the job.`)));
}
for (const stream of [process.stdout, process.stderr]) {
  // If the reader of our output exits, as `head` does, the run must not stop halfway.
  stream.on("error", () => {});
}

void runProgram(process.argv.slice(2), interruption.signal)
  .catch((error: unknown) => ({
    code: reportFailure(error, (text) => process.stderr.write(`${text}\n`)),
    deadlineMs: 0,
  }))
  .then(async (exitStatus) => process.exit(await drainOutput(exitStatus, interruption.signal)));
