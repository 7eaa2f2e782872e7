// The tasks on a member's volume. They copy no data, so they take no longer for a large database.
import { existsSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { failAs } from "../failure.ts";
import { flush } from "../flush.ts";
import type { AgentTasks } from "../protocol.ts";
import {
  DATA_FOLDER_NAME,
  formerFolder,
  pendingFolder,
  preparedFolder,
  pruneFormer,
  removePending,
} from "./folders.ts";

type Inspect = AgentTasks["inspect"];
type Swap = AgentTasks["swap"];

async function takePart(volume: string, token: string, keptBytes: number): Promise<void> {
  await pruneFormer(volume, keptBytes);
  await mkdir(pendingFolder(volume, token));
  await flush(volume);
}

export async function inspect({ volume, token, keptBytes }: Inspect["request"]): Promise<Inspect["result"]> {
  const failed = failAs("other", "The volume cannot be written");
  await removePending(volume).catch(failed);
  if (token !== undefined) await takePart(volume, token, keptBytes).catch(failed);
  return { hasData: existsSync(join(volume, DATA_FOLDER_NAME, "member", "snap", "db")) };
}

/**
 * It may be killed at any point, and be run again. The pending folder goes last, and without it nothing is moved. So a
 * late or repeated Job never touches the data of a member that has started since.
 */
export async function swap({ volume, token, installs, keptBytes }: Swap["request"]): Promise<Swap["result"]> {
  const data = join(volume, DATA_FOLDER_NAME);
  const prepared = preparedFolder(volume, token);
  const former = formerFolder(volume, token);
  if (!existsSync(pendingFolder(volume, token))) return { swapped: existsSync(former) };

  if (!existsSync(former)) {
    if (installs && !existsSync(prepared)) return { swapped: false };
    await (existsSync(data) ? rename(data, former) : mkdir(former));
  }
  if (installs && existsSync(prepared)) await rename(prepared, data);
  await flush(volume);
  await rm(pendingFolder(volume, token), { recursive: true, force: true });
  await flush(volume);
  await pruneFormer(volume, keptBytes);
  return { swapped: true };
}
