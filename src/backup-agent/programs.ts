import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import type { Agent } from "./agent.ts";
import { messageOf } from "./failure.ts";

/** Runs `etcdutl snapshot …`, and returns what it prints. etcd 3.4 has these commands in etcdctl. */
export async function runSnapshotTool({ folders }: Pick<Agent, "folders">, args: string[]): Promise<string> {
  const etcdutl = join(folders.tools, "etcdutl");
  const program = existsSync(etcdutl) ? etcdutl : join(folders.tools, "etcdctl");
  try {
    // The agent's variables hold the store's credentials.
    return (await promisify(execFile)(program, ["snapshot", ...args], { env: {} })).stdout;
  } catch (error) {
    const lines = ((error as { stderr?: string }).stderr ?? "").split("\n");
    const cause = lines.find((line) => /^(Error|panic|fatal error):/.test(line));
    throw new Error(cause?.replace(/^Error: /, "") ?? messageOf(error).slice(0, 1000), { cause: error });
  }
}
