// Makes the first member's data folder. It gets its name last, so a folder of that name is always whole.
import { chmod, mkdir, mkdtemp, readdir, rename, rm, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Agent } from "../agent.ts";
import { failAs } from "../failure.ts";
import { flush } from "../flush.ts";
import { runSnapshotTool } from "../programs.ts";
import type { FirstMember } from "../protocol.ts";
import { checkRoom } from "./room.ts";

const partialPrefix = (into: string): string => `${into}.partial-`;

export function databaseIn(dataFolder: string): string {
  return join(dataFolder, "member", "snap", "db");
}

export function checkVolumeRoom(into: string, bytes: number): Promise<void> {
  return checkRoom(dirname(into), bytes, "The volume of etcd's first member");
}

/** Removes what a task that was killed has left. */
export async function removePartialFolders(into: string): Promise<void> {
  await mkdir(dirname(into), { recursive: true });
  const names = (await readdir(dirname(into))).filter((name) => name.startsWith(basename(partialPrefix(into))));
  for (const name of names) await rm(join(dirname(into), name), { recursive: true, force: true });
}

function restoreFlags({ name, peerUrl, token, bump }: FirstMember): string[] {
  return [
    `--name=${name}`,
    `--initial-advertise-peer-urls=${peerUrl}`,
    `--initial-cluster=${name}=${peerUrl}`,
    `--initial-cluster-token=${token}`,
    // Without a higher revision, a watch from before the restore would get neither events nor an error.
    ...(bump ? [`--bump-revision=${bump}`, "--mark-compacted"] : []),
    // Only a snapshot has a checksum at its end.
    "--skip-hash-check",
  ];
}

/** `from` is the data folder of a scratch etcd that has stopped. A folder that is at `into` already is replaced. */
export async function writeMemberFolder(agent: Agent, from: string, into: string, member: FirstMember): Promise<void> {
  await checkVolumeRoom(into, (await stat(databaseIn(from))).size);
  const partial = await mkdtemp(partialPrefix(into));
  const folder = join(partial, "new");
  try {
    await runSnapshotTool(agent, ["restore", databaseIn(from), `--data-dir=${folder}`, ...restoreFlags(member)]).catch(
      failAs("etcd", `Cannot write the data folder of ${member.name}`),
    );
    await chmod(folder, 0o700);
    await flush(databaseIn(folder));
    for (const name of ["", ...(await readdir(folder, { recursive: true }))]) await flush(join(folder, name));
    await rename(into, join(partial, "former")).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "ENOENT") throw error;
    });
    await rename(folder, into);
    await flush(dirname(into));
  } finally {
    await rm(partial, { recursive: true, force: true });
  }
}
