import { open } from "node:fs/promises";

/** Waits until the content of a file, or the entries of a folder, are on the disk. */
export async function flush(path: string): Promise<void> {
  const file = await open(path);
  await file.sync().finally(() => file.close());
}
