import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { SECRET_FILES, type AgentRequest } from "./protocol.ts";
import type { Store } from "./store/store.ts";

/** What every task works with. */
export interface Agent {
  store: Store;
  /** `scratch` is a folder of this process alone, and is removed when the task ends. */
  folders: AgentRequest["folders"];
}

export function log(message: string): void {
  process.stderr.write(`${new Date().toISOString()} ${message}\n`);
}

/** The present text of a secret file, or undefined if the agent was not given that file. */
export async function readSecret(
  { folders }: Pick<Agent, "folders">,
  file: keyof typeof SECRET_FILES,
): Promise<string | undefined> {
  try {
    return await readFile(join(folders.secrets, SECRET_FILES[file]), "utf8");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}
