import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";

if (!process.env.BED_DIR) throw new Error("These tests need real programs. Run them with: npm test -- <file>");

export const tools = join(process.env.BED_DIR, "bin");
export const newFolder = () => mkdtempSync(join(process.env.BED_DIR, "t"));

const running = new Set();
process.on("exit", () => running.forEach((started) => started.signal("SIGKILL")));

/** Ends every process that a test has started. */
export const stopAll = () => Promise.all([...running].map((started) => started.kill()));

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** Starts a program in a process group of its own. As in a container, its children end with it. */
export function startProcess(program, args, env = {}) {
  const child = spawn(program, args, { env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
  const started = {
    pid: child.pid,
    stdout: "",
    log: "",
    /** Signals the whole group. */
    signal(name) {
      try {
        if (running.has(started)) process.kill(-child.pid, name);
      } catch (error) {
        if (error.code !== "ESRCH") throw error;
      }
    },
    kill() {
      started.signal("SIGKILL");
      return started.exited;
    },
    /** Gives the exit code. */
    exited: once(child, "close").then(([code]) => code),
  };
  child.stdout.on("data", (chunk) => (started.stdout += chunk));
  child.stderr.on("data", (chunk) => (started.log += chunk));
  child.on("exit", () => {
    started.signal("SIGKILL");
    running.delete(started);
  });
  running.add(started);
  return started;
}
