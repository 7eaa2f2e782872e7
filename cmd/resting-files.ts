import { createHash } from "node:crypto";
import type { Stats } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { limits } from "../src/imports/document/tree.ts";
import { sleep } from "../src/kube/abort.ts";

/** By polling: a mounted Secret changes by a swap of links, which inotify on the file would miss. */
const POLL_MS = 250;

/** Undefined for a missing file, and for a pipe, which only its one reader may open. */
async function regularFile(path: string): Promise<Stats | undefined> {
  const stats = await stat(path).catch(() => undefined);
  return stats?.isFile() ? stats : undefined;
}

/** Differs after any write to one of the files. */
async function stampOf(paths: readonly string[]): Promise<string> {
  const files = await Promise.all(paths.map(regularFile));
  return JSON.stringify(files.map((file) => file && [file.dev, file.ino, file.size, file.mtimeMs, file.ctimeMs]));
}

async function digestOf(path: string): Promise<string> {
  const file = await regularFile(path);
  if (!file || file.size > limits.fileBytes) return "";
  return readFile(path).then(
    (content) => createHash("sha256").update(content).digest("hex"),
    () => "",
  );
}

/** It names each further file that it turns out to need. */
type Read<T> = (onRead: (path: string) => void) => Promise<T>;

async function restedMs(paths: readonly string[]): Promise<number> {
  const files = await Promise.all(paths.map(regularFile));
  return Math.max(0, Date.now() - Math.max(0, ...files.map((file) => file?.ctimeMs ?? 0)));
}

/** Reads files only once nobody has written to them for a while: half a file may be valid, and mean less. */
export class RestingFiles {
  #paths: readonly string[];
  readonly #restMs: number;
  readonly #signal: AbortSignal;
  /** Of the last reading. */
  #stamp = "";
  #content = "";

  constructor(paths: readonly string[], restMs: number, signal: AbortSignal) {
    this.#paths = paths;
    this.#restMs = restMs;
    this.#signal = signal;
  }

  /** The first reading. Files that were last written long ago need no wait. */
  async first<T>(read: Read<T>, onWait: () => void): Promise<T> {
    const stamp = await stampOf(this.#paths);
    const rested = await restedMs(this.#paths);
    if (rested < this.#restMs) onWait();
    const result = await this.#readAtRest(read, stamp, rested);
    if (result.status === "rejected") throw result.reason;
    return result.value;
  }

  /** The reading after the next change of content. Rejects only when the signal fires. */
  async next<T>(read: Read<T>): Promise<PromiseSettledResult<T>> {
    const known = this.#content;
    for (;;) {
      await sleep(POLL_MS, this.#signal);
      const stamp = await stampOf(this.#paths);
      if (stamp === this.#stamp) continue;
      const result = await this.#readAtRest(read, stamp, 0);
      if (this.#content !== known) return result;
    }
  }

  async #readAtRest<T>(read: Read<T>, stamp: string, rested: number): Promise<PromiseSettledResult<T>> {
    for (let until = performance.now() + this.#restMs - rested; ;) {
      const known = this.#paths;
      const result = performance.now() >= until ? await this.#read(read) : await sleep(POLL_MS, this.#signal);
      // Taken after the reading, so that a write during it voids it.
      const now = await stampOf(this.#paths);
      const found = this.#paths.slice(known.length);
      const hasRested =
        found.length === 0
          ? now === stamp
          : (await stampOf(known)) === stamp && (await restedMs(found)) >= this.#restMs;
      if (!hasRested) {
        [stamp, until] = [now, performance.now() + this.#restMs];
      } else if (result) {
        this.#stamp = now;
        return result;
      }
    }
  }

  async #read<T>(read: Read<T>): Promise<PromiseSettledResult<T>> {
    const [result] = await Promise.allSettled([read((path) => (this.#paths = [...new Set([...this.#paths, path])]))]);
    this.#content = (await Promise.all(this.#paths.map(digestOf))).join();
    return result;
  }
}
