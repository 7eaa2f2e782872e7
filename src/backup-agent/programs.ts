import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import type { Agent } from "./agent.ts";
import { Failure, messageOf } from "./failure.ts";

/** If this line of one of etcd's programs says why the program ends, gives that cause. */
export function lastWordsIn(line: string): string | undefined {
  if (!/^(Error|panic|fatal error):|^\{"level":"(fatal|panic)"/.test(line)) return undefined;
  return line.replace(/^Error: |^\{.*?"msg":|,"stacktrace".*/g, "").slice(0, 500);
}

/** The failure of one of etcd's programs, if the pod has caused it. Otherwise the data is to blame. */
export function podFailure(program: string, cause: string): Failure | undefined {
  const message = `${program} has failed: ${cause}`;
  if (/no space left|disk quota/.test(cause)) return new Failure("room", message);
  const isPods = /out of memory|cannot allocate|not permitted|permission denied|too many open|unavailable|listen unix/;
  return isPods.test(cause) ? new Failure("etcd", message) : undefined;
}

/** Runs `etcdutl snapshot …`, and returns what it prints. etcd 3.4 has these commands in etcdctl. */
export function runSnapshotTool({ folders }: Pick<Agent, "folders">, args: string[]): Promise<string> {
  const etcdutl = join(folders.tools, "etcdutl");
  return runProgram(existsSync(etcdutl) ? etcdutl : join(folders.tools, "etcdctl"), ["snapshot", ...args]);
}

/** Runs one of etcd's programs, and returns what it prints. */
export async function runProgram(program: string, args: string[]): Promise<string> {
  try {
    // The agent's variables hold the store's credentials.
    return (await promisify(execFile)(program, args, { env: {} })).stdout;
  } catch (error) {
    const { stderr = "", signal } = error as { stderr?: string; signal?: string };
    const cause = stderr.split("\n").map(lastWordsIn).find(Boolean);
    if (cause) throw podFailure(basename(program), cause) ?? new Error(cause, { cause: error });
    const ending = signal ? `it was ended by ${signal}, perhaps for lack of memory` : messageOf(error).slice(0, 1000);
    throw new Failure("etcd", `${basename(program)} has failed: ${ending}`, { cause: error });
  }
}
