import { spawn } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { load } from "js-yaml";
import { eventually } from "./eventually.ts";
import { projectRoot } from "./layout.ts";

export const entryPoint = join(projectRoot, "dist", "groundwork.cjs");

/**
 * Node's arguments that start the entry point with less CPU time. Node then does not parse its built-in root CAs,
 * which no test needs. It also does not optimize, which takes a fifth of a short run's time and does not pay off.
 */
export const quickStart = ["--use-openssl-ca", "--no-opt", join(projectRoot, "test", "bed", "quick-start.cjs")];

const running = new Set();
let scratch;

/** A new folder that goes away with this process. */
export function temporaryFolder() {
  if (!scratch) {
    scratch = mkdtempSync(join(tmpdir(), "groundwork-test-"));
    process.on("exit", () => {
      for (const run of running) run.signal("SIGKILL");
      rmSync(scratch, { recursive: true, force: true });
    });
  }
  return mkdtempSync(join(scratch, "run-"));
}

/**
 * Starts the built entry point with its input in a new folder, named by the variables that Landscaper sets.
 * `imports`, `descriptor` and `target` are objects, or text to be written as it is. The running process has `done`
 * (a promise of what `groundwork` gives), `signal(name)`, `logged(pattern)`, `stdout`, `stderr` and `exited`.
 */
export function startGroundwork(
  args,
  { imports, descriptor, target, env, exportsFile = "exports.yaml", program } = {},
) {
  const folder = temporaryFolder();
  const input = (name, content) => {
    if (content === undefined) return undefined;
    writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content));
    return join(folder, name);
  };
  const exportsPath = join(folder, exportsFile);
  const child = spawn(process.execPath, [program ?? quickStart, args].flat(), {
    cwd: folder,
    stdio: ["ignore", "pipe", "pipe"],
    env: {
      PATH: [process.env.BED_HELM && dirname(process.env.BED_HELM), process.env.PATH].filter(Boolean).join(delimiter),
      NODE_V8_COVERAGE: process.env.NODE_V8_COVERAGE,
      HOME: folder,
      IMPORTS_PATH: input("imports.yaml", imports),
      COMPONENT_DESCRIPTOR_PATH: input("component-descriptor.yaml", descriptor),
      TARGET_PATH: input("target.json", target),
      EXPORTS_PATH: exportsPath,
      ...env,
    },
  });
  const run = {
    folder,
    exportsPath,
    pid: child.pid,
    stdout: "",
    stderr: "",
    exited: false,
    signal: (name = "SIGTERM") => child.kill(name),
    logged: (pattern) =>
      eventually(() => {
        if (typeof pattern === "string" ? run.stderr.includes(pattern) : pattern.test(run.stderr)) return true;
        throw Object.assign(new Error(`Groundwork has not logged ${pattern}:\n${run.stderr}`), { final: run.exited });
      }),
  };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (chunk) => {
      run[stream] += chunk;
      if (process.env.BED_VERBOSE) process.stderr.write(chunk);
    });
  }
  running.add(run);
  run.done = new Promise((resolve) => child.on("close", (code, signal) => resolve({ code, signal }))).then((end) => {
    running.delete(run);
    run.exited = true;
    const exports = existsSync(exportsPath) ? load(readFileSync(exportsPath, "utf8")) : undefined;
    return { ...end, stdout: run.stdout, stderr: run.stderr, exports, exportsPath, folder };
  });
  return run;
}

/** Runs Groundwork to its end: `{ code, signal, stdout, stderr, exports, exportsPath, folder }`. */
export function groundwork(args, input) {
  return startGroundwork(args, input).done;
}

/** Like `groundwork`, but throws with the log if the exit code is not 0. */
export async function succeed(args, input) {
  const result = await groundwork(args, input);
  if (result.code === 0) return result;
  throw new Error(
    `groundwork ${[args].flat().join(" ")} ended with ${result.code ?? result.signal}:\n${result.stderr}`,
  );
}

/**
 * For a run that must time out in one particular wait. If the run times out before it has logged `reached`,
 * `attempt(timeout)` is repeated with twice the time. Returns the last result.
 */
export async function timeOutAt(reached, attempt, seconds = 2) {
  const result = await attempt(`--timeout=${seconds}s`);
  const tooSoon = result.code === 4 && !result.stderr.includes(reached) && seconds < 60;
  return tooSoon ? timeOutAt(reached, attempt, seconds * 2) : result;
}

/** Ends the runs that a failed test has left behind. */
export async function killRuns() {
  for (const run of running) run.signal("SIGKILL");
  await Promise.allSettled([...running].map((run) => run.done));
}
