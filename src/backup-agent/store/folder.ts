// A store on a volume. rclone does not flush what it writes, and a snapshot must be on the disk before older ones go.
import { randomBytes } from "node:crypto";
import { copyFile, mkdir, readdir, readFile, rename, rm, rmdir, lstat, statfs, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { failAs } from "../failure.ts";
import { flush } from "../flush.ts";
import { CHAINS } from "../format/names.ts";
import type { Store, StoredFile } from "./store.ts";

function ignoreMissing(error: unknown): undefined {
  if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
  return undefined;
}

async function filesIn(root: string, folder: string): Promise<StoredFile[]> {
  const files: StoredFile[] = [];
  for (const entry of (await readdir(join(root, folder)).catch(ignoreMissing)) ?? []) {
    const name = join(folder, entry);
    const status = await lstat(join(root, name)).catch(ignoreMissing);
    // Another file may have taken its place since the folder was read.
    if (!status) return filesIn(root, folder);
    if (!status.isDirectory()) files.push({ name, bytes: status.size, modified: status.mtime.toISOString() });
    else if (name === CHAINS || folder === CHAINS) files.push(...(await filesIn(root, name)));
  }
  return files;
}

async function writeWhole(path: string, fill: (partial: string) => Promise<void>): Promise<void> {
  const partial = `${path}.${randomBytes(4).toString("hex")}.partial`;
  await mkdir(dirname(path), { recursive: true });
  try {
    await fill(partial);
    await flush(partial);
    await rename(partial, path);
    await flush(dirname(path));
  } finally {
    await rm(partial, { force: true });
  }
}

export function folderStore(root: string): Store {
  const cannot = (attempted: string) => failAs("store", `Cannot ${attempted}`);
  return {
    list: () => filesIn(root, "").catch(cannot("list the store")),
    read: (name) => readFile(join(root, name)).catch(cannot(`read ${name}`)),
    write: (name, data) => writeWhole(join(root, name), (to) => writeFile(to, data)).catch(cannot(`store ${name}`)),
    download: (name, path) => copyFile(join(root, name), path).catch(cannot(`read ${name}`)),
    upload: (name, path) => writeWhole(join(root, name), (to) => copyFile(path, to)).catch(cannot(`store ${name}`)),
    async remove(name) {
      await rm(join(root, name), { force: true }).catch(cannot(`delete ${name}`));
      // This fails until the chain's last file is gone.
      if (dirname(name) !== ".") await rmdir(join(root, dirname(name))).catch(() => {});
    },
    async room() {
      const { bsize, bavail, blocks } = await statfs(root).catch(cannot("measure the store's room"));
      return { freeBytes: bavail * bsize, totalBytes: blocks * bsize };
    },
  };
}
