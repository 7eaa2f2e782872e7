// Copies the data folder of a member whose etcd may still be running. The folder is only read.
import { copyFile, mkdir, readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import type { Agent } from "../agent.ts";
import { failAs, Failure } from "../failure.ts";
import type { Examination } from "./from-store.ts";
import { databaseIn } from "./member-folder.ts";
import { commitWholeLog } from "./member-log.ts";
import { checkScratchRoom } from "./room.ts";

export interface SurvivorCopy {
  /** When the member last wrote its database. */
  time: string;
  /** Whether the etcd that runs on the copy has kept every entry of the log. */
  hasKeptLog(): Promise<boolean>;
}

const ATTEMPTS = 5;

/** The files that etcd needs. */
async function filesOf(survivor: string): Promise<{ name: string; bytes: number }[]> {
  const names = (await readdir(survivor, { recursive: true })).filter((name) =>
    /^member\/(snap\/(db|.+\.snap(\.db)?)|wal\/.+\.wal)$/.test(name),
  );
  return Promise.all(names.sort().map(async (name) => ({ name, bytes: (await stat(join(survivor, name))).size })));
}

/** Without a quorum, etcd applies nothing. So the database rests, unless that etcd is just starting. */
async function copyAtRest(agent: Agent, survivor: string, { dataFolder, onSize }: Examination): Promise<Date> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const before = await stat(databaseIn(survivor));
    const files = await filesOf(survivor);
    const allBytes = files.reduce((sum, { bytes }) => sum + bytes, 0);
    await rm(dataFolder, { recursive: true, force: true });
    await onSize?.(before.size);
    await checkScratchRoom(agent.folders.scratch, allBytes);
    for (const folder of ["snap", "wal"]) await mkdir(join(dataFolder, "member", folder), { recursive: true });
    for (const { name } of files) {
      await copyFile(join(survivor, name), join(dataFolder, name)).catch((error: NodeJS.ErrnoException) => {
        // etcd purges the files that it no longer needs.
        if (error.code !== "ENOENT") throw error;
      });
    }
    if ((await stat(databaseIn(survivor))).mtimeMs === before.mtimeMs) return before.mtime;
  }
  throw new Failure("etcd", "The surviving member keeps writing its database, so etcd may have a quorum again.");
}

export async function copySurvivor(agent: Agent, survivor: string, examination: Examination): Promise<SurvivorCopy> {
  try {
    const written = await copyAtRest(agent, survivor, examination);
    const hasKeptLog = await commitWholeLog(join(examination.dataFolder, "member", "wal"));
    return { time: written.toISOString(), hasKeptLog };
  } catch (error) {
    // Intact data that this pod may not read must not be given up for the store's.
    const isDenied = (error as NodeJS.ErrnoException).code === "EACCES";
    return failAs(isDenied ? "other" : "damaged", "The surviving member's data cannot be read")(error);
  }
}
