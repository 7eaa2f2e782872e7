import { statfs } from "node:fs/promises";
import { Failure } from "../failure.ts";

const MIB = 2 ** 20;
/** etcd takes two files of 64 MB for its log. As much again stays free, because a serving etcd may share the disk. */
const SPARE_BYTES = 256 * MIB;

/** Throws unless `folder` has room for a data folder with this many bytes. `place` names the disk in the message. */
export async function checkRoom(folder: string, bytes: number, place: string): Promise<void> {
  const { bavail, bsize } = await statfs(folder);
  const needed = bytes + SPARE_BYTES;
  if (bavail * bsize >= needed) return;
  const free = Math.floor((bavail * bsize) / MIB);
  throw new Failure(
    "room",
    `${place} has ${free} MiB free, but the restored data needs ${Math.ceil(needed / MIB)} MiB.`,
  );
}

export function checkScratchRoom(folder: string, bytes: number): Promise<void> {
  return checkRoom(folder, bytes, "The pod's scratch folder, on the node's disk,");
}
