import { createHash } from "node:crypto";
import type { Stats } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { limits } from "../src/imports/document/tree.ts";
import { sleep } from "../src/kube/abort.ts";

/** We poll, because a mounted Secret is updated by swapping a symlink, which inotify on the file would miss. */
const POLL_MS = 250;

/** Undefined for a missing file, and for a pipe, which must not be opened a second time. */
async function regularFile(path: string): Promise<Stats | undefined> {
  const stats = await stat(path).catch(() => undefined);
  return stats?.isFile() ? stats : undefined;
}

/** A fingerprint that changes after any write to one of the files. */
async function fingerprintOf(paths: readonly string[]): Promise<string> {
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

/** Reads the input, and calls `onRead` for each additional file that it needs. */
type Read<T> = (onRead: (path: string) => void) => Promise<T>;

async function unchangedForMs(paths: readonly string[]): Promise<number> {
  const files = await Promise.all(paths.map(regularFile));
  return Math.max(0, Date.now() - Math.max(0, ...files.map((file) => file?.ctimeMs ?? 0)));
}

/** Reads files only after they have not changed for a while. A half-written file may be valid, but lack objects. */
export class SettledFileReader {
  #paths: readonly string[];
  readonly #settleMs: number;
  readonly #signal: AbortSignal;
  /** The fingerprint of the files at the last read. */
  #fingerprint = "";
  #content = "";

  constructor(paths: readonly string[], settleMs: number, signal: AbortSignal) {
    this.#paths = paths;
    this.#settleMs = settleMs;
    this.#signal = signal;
  }

  /** Reads the files for the first time. It does not wait if they were last written long enough ago. */
  async first<T>(read: Read<T>, onWait: () => void): Promise<T> {
    const fingerprint = await fingerprintOf(this.#paths);
    const unchangedMs = await unchangedForMs(this.#paths);
    if (unchangedMs < this.#settleMs) onWait();
    const result = await this.#readWhenSettled(read, fingerprint, unchangedMs);
    if (result.status === "rejected") throw result.reason;
    return result.value;
  }

  /** Waits until the content changes, and reads the files again. Rejects only when the signal fires. */
  async next<T>(read: Read<T>): Promise<PromiseSettledResult<T>> {
    const known = this.#content;
    for (;;) {
      await sleep(POLL_MS, this.#signal);
      const fingerprint = await fingerprintOf(this.#paths);
      if (fingerprint === this.#fingerprint) continue;
      const result = await this.#readWhenSettled(read, fingerprint, 0);
      if (this.#content !== known) return result;
    }
  }

  async #readWhenSettled<T>(read: Read<T>, fingerprint: string, unchangedMs: number): Promise<PromiseSettledResult<T>> {
    for (let until = performance.now() + this.#settleMs - unchangedMs; ;) {
      const known = this.#paths;
      const result = performance.now() >= until ? await this.#read(read) : await sleep(POLL_MS, this.#signal);
      // Take the fingerprint after the read, so that a write during the read is noticed.
      const now = await fingerprintOf(this.#paths);
      const found = this.#paths.slice(known.length);
      const hasSettled =
        found.length === 0
          ? now === fingerprint
          : (await fingerprintOf(known)) === fingerprint && (await unchangedForMs(found)) >= this.#settleMs;
      if (!hasSettled) {
        fingerprint = now;
        until = performance.now() + this.#settleMs;
      } else if (result) {
        this.#fingerprint = now;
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
