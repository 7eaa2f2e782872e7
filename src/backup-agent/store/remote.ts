// A store that rclone reaches. Every transfer is from or to a local file: of a stream that breaks off, rclone would
// store the first part.
import { randomUUID } from "node:crypto";
import { readFile, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Agent } from "../agent.ts";
import { failAs } from "../failure.ts";
import { CHAINS } from "../format/names.ts";
import { startRclone, type Rclone } from "./rclone.ts";
import type { Store, StoredFile } from "./store.ts";

const CALL_MS = 120_000;
const SLOWEST_BYTES_PER_MS = 100;

interface Entry {
  Path: string;
  Size: number;
  ModTime: string;
  IsDir: boolean;
}

export function remoteStore(remote: string, agent: Pick<Agent, "folders">): Store {
  let rclone: Promise<Rclone | undefined> = Promise.resolve(undefined);

  async function call<T>(method: string, parameters: object, timeoutMs?: number): Promise<T | undefined> {
    const running = rclone.then((former) => (former?.isRunning() ? former : startRclone(agent)));
    rclone = running.catch(() => undefined);
    return (await running).call<T>(`operations/${method}`, parameters, timeoutMs);
  }

  async function entriesIn(folder: string, recurse: boolean): Promise<Entry[]> {
    const parameters = { fs: remote, remote: folder, opt: { recurse, noMimeType: true } };
    return (await call<{ list: Entry[] }>("list", parameters, CALL_MS))?.list ?? [];
  }

  async function list(): Promise<StoredFile[]> {
    const top = await entriesIn("", false);
    const below = top.some(({ Path, IsDir }) => IsDir && Path === CHAINS) ? await entriesIn(CHAINS, true) : [];
    const files = [...top, ...below].filter(({ IsDir }) => !IsDir);
    return files.map((file) => ({ name: file.Path, bytes: file.Size, modified: new Date(file.ModTime).toISOString() }));
  }

  async function copy(parameters: object, timeoutMs?: number): Promise<void> {
    const answer = await call("copyfile", { ...parameters, _config: { NoCheckDest: true } }, timeoutMs);
    if (!answer) throw new Error("it was not found");
  }

  function download(name: string, path: string): Promise<void> {
    return copy({ srcFs: remote, srcRemote: name, dstFs: dirname(path), dstRemote: basename(path) });
  }

  function upload(name: string, path: string, timeoutMs?: number): Promise<void> {
    return copy({ srcFs: dirname(path), srcRemote: basename(path), dstFs: remote, dstRemote: name }, timeoutMs);
  }

  function withScratchFile<T>(work: (path: string) => Promise<T>): Promise<T> {
    const path = join(agent.folders.scratch, randomUUID());
    return work(path).finally(() => rm(path, { force: true }));
  }

  const cannot = (attempted: string) => failAs("store", `Cannot ${attempted}`);
  return {
    list: () => list().catch(cannot("list the store")),
    read: (name) =>
      withScratchFile(async (path) => {
        await download(name, path);
        return readFile(path);
      }).catch(cannot(`read ${name}`)),
    write: (name, data, timeoutMs = CALL_MS) =>
      withScratchFile(async (path) => {
        await writeFile(path, data);
        await upload(name, path, timeoutMs + Math.ceil(data.length / SLOWEST_BYTES_PER_MS));
      }).catch(cannot(`store ${name}`)),
    download: (name, path) => download(name, path).catch(cannot(`read ${name}`)),
    upload: (name, path) => upload(name, path).catch(cannot(`store ${name}`)),
    async remove(name) {
      await call("deletefile", { fs: remote, remote: name }, CALL_MS).catch(cannot(`delete ${name}`));
    },
    close: async () => (await rclone)?.stop(),
  };
}
