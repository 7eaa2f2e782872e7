import { spawn } from "node:child_process";
import { constants } from "node:os";

const children = new Set();

// Leaving through process.exit runs the handlers that stop the beds.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => {
    for (const child of children) child.kill(signal);
    process.exit(128 + constants.signals[signal]);
  });
}

/** Runs a program and gives `{ code, output }`. `capture` collects its output instead of showing it; `echo` does both. */
export function run({ command: [program, ...args], env, cwd }, { echo = false, capture = echo } = {}) {
  const child = spawn(program, args, { env, cwd, stdio: capture ? ["ignore", "pipe", "pipe"] : "inherit" });
  children.add(child);
  let output = "";
  for (const name of ["stdout", "stderr"]) {
    child[name]?.setEncoding("utf8").on("data", (text) => {
      output += text;
      if (echo) process[name].write(text);
    });
  }
  return new Promise((resolve, reject) => {
    child.on("error", reject).on("close", (code) => {
      children.delete(child);
      resolve({ code: code ?? 1, output });
    });
  });
}

/** Runs a program in a folder without showing its output. If it fails, the error has that output. */
export async function runIn(cwd, ...command) {
  const { code, output } = await run({ command, cwd }, { capture: true });
  if (code !== 0) throw new Error(`${command.join(" ")} ended with ${code}:\n${output}`);
}

export async function build() {
  const { code } = await run({ command: [process.execPath, "scripts/build.js"] });
  if (code !== 0) throw new Error("The build failed.");
}
