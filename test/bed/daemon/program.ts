import { spawn } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import { eventually } from "../eventually.ts";

/** Saves CPU time in Go programs: they collect garbage less often, and no second thread spins in search of work. */
export const THRIFTY_GO = { GOGC: "400", GOMAXPROCS: "1" };

/** A long-running program of the bed, with its log in a file. */
export class Program {
  #child;
  #exit;
  #stopping;

  constructor(path, logPath) {
    this.path = path;
    this.logPath = logPath;
  }

  start(args, variables = {}) {
    const log = openSync(this.logPath, "a");
    const env = { ...THRIFTY_GO, PATH: process.env.PATH, ...variables };
    this.#child = spawn(this.path, args, { stdio: ["ignore", log, log], env });
    closeSync(log);
    this.#exit = new Promise((resolve) => this.#child.on("close", resolve));
    this.#stopping = false;
    this.#child.on("exit", () => this.#stopping || console.error(this.#lastWords()));
  }

  /** A Go program that crashes says why first, and then lists all of its goroutines. */
  #lastWords() {
    const lines = readFileSync(this.logPath, "utf8").split("\n");
    const crash = lines.findLastIndex((line) => /^(panic|fatal error): /.test(line));
    const words = crash < 0 ? lines.slice(-15) : lines.slice(crash, crash + 15);
    return [`${this.path} ended with ${this.#child.signalCode ?? this.#child.exitCode}:`, ...words].join("\n");
  }

  get running() {
    return this.#child?.exitCode === null && this.#child.signalCode === null;
  }

  signal(name) {
    this.#child?.kill(name);
  }

  async stop() {
    this.#stopping = true;
    this.signal("SIGKILL");
    await this.#exit;
  }

  /** Waits for `check`, and fails at once with the end of the log if the program exits. */
  until(check) {
    const checkRunning = () => {
      if (this.running) return check();
      throw Object.assign(new Error(this.#lastWords()), { final: true });
    };
    return eventually(checkRunning, { timeout: 300_000 });
  }
}
