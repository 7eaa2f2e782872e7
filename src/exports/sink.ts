import type { FileHandle } from "node:fs/promises";

/** A place that the exports are written to: a file, an open file descriptor or a device. */
export interface Sink {
  /** Why the text cannot be read back from there. Completes a sentence that starts with the path. */
  notKept?: string;
  /** Stops when the signal fires, even if the reader is blocked. */
  write(text: string, signal: AbortSignal): Promise<void>;
}

export const NO_FILE = "is not a file that can be read again";
export const UNREADABLE = "is a file that this user may not read";

/** Syncs the file to disk, and throws unless it holds the text at offset `start`. */
export async function syncAndReadBack(file: FileHandle, text: string, start = 0): Promise<void> {
  await file.sync();
  const written = Buffer.from(text);
  const { buffer } = await file.read(Buffer.alloc(written.length), 0, written.length, start);
  if (!buffer.equals(written))
    throw new Error("the file does not hold what was written; make sure that no other program writes to it");
}

/**
 * Replaces everything from offset `start` with the text. It truncates after writing, so that the file is never empty.
 */
export async function overwrite(file: FileHandle, text: string, start = 0): Promise<void> {
  const { bytesWritten } = await file.write(text, start);
  if (bytesWritten < Buffer.byteLength(text)) throw Object.assign(new Error("a short write"), { code: "ENOSPC" });
  await file.truncate(start + bytesWritten);
}
