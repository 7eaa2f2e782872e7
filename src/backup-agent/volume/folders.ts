// The folders on a member's volume:
//
//   new.etcd              the member's data
//   pending-<token>/      this volume takes part in the restore with that token
//   pending-<token>/data  the data that the restore has prepared, on the first member's volume
//   former-<token>        the data that the restore has replaced
import { lstat, readdir, rm } from "node:fs/promises";
import { join } from "node:path";

export const DATA_FOLDER_NAME = "new.etcd";
/** `restored-` is what Groundwork 0.2.0 called a folder that it had not installed yet. */
const PENDING = /^(pending|restored)-/;
const FORMER = /^former-/;

export function pendingFolder(volume: string, token: string): string {
  return join(volume, `pending-${token}`);
}

export function preparedFolder(volume: string, token: string): string {
  return join(pendingFolder(volume, token), "data");
}

export function formerFolder(volume: string, token: string): string {
  return join(volume, `former-${token}`);
}

async function foldersIn(volume: string, names: RegExp): Promise<string[]> {
  return (await readdir(volume)).filter((name) => names.test(name)).map((name) => join(volume, name));
}

/** Removes what unfinished restores have left. */
export async function removePending(volume: string): Promise<void> {
  for (const folder of await foldersIn(volume, PENDING)) await rm(folder, { recursive: true, force: true });
}

async function measure(folder: string): Promise<{ folder: string; bytes: number; writtenAt: number }> {
  const names = await readdir(folder, { recursive: true });
  const entries = await Promise.all(names.map((name) => lstat(join(folder, name))));
  const files = entries.filter((entry) => entry.isFile());
  return {
    folder,
    bytes: files.reduce((sum, { size }) => sum + size, 0),
    writtenAt: Math.max(0, ...files.map(({ mtimeMs }) => mtimeMs)),
  };
}

/** Keeps the newest former data whatever its size, and older data while all of it fits into `keptBytes`. */
export async function pruneFormer(volume: string, keptBytes: number): Promise<void> {
  const measured = await Promise.all((await foldersIn(volume, FORMER)).map(measure));
  const [newest, ...older] = measured.sort((one, other) => other.writtenAt - one.writtenAt);
  let total = newest?.bytes ?? 0;
  for (const { folder, bytes } of older) {
    total += bytes;
    if (total > keptBytes && bytes > 0) await rm(folder, { recursive: true, force: true });
  }
}
