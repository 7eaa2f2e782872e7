import type { FileHandle } from "node:fs/promises";

/** One kind of place that takes the exports' text. */
export interface Sink {
  /** Why the text cannot be read from there again. It follows the path. */
  notKept?: string;
  /** Gives up when the signal fires, however slow the reader. */
  write(text: string, signal: AbortSignal): Promise<void>;
}

export const NO_FILE = "is not a file that can be read again";
export const UNREADABLE = "is a file that this user may not read";

/** Throws unless the file, once on disk, holds the text from `start` on. */
export async function syncAndReadBack(file: FileHandle, text: string, start = 0): Promise<void> {
  await file.sync();
  const written = Buffer.from(text);
  const { buffer } = await file.read(Buffer.alloc(written.length), 0, written.length, start);
  if (!buffer.equals(written)) throw new Error("the file does not hold what was written; give it no other writer");
}

/** Puts the text in place of all from `start` on. It writes first, so that the file is never empty. */
export async function overwrite(file: FileHandle, text: string, start = 0): Promise<void> {
  const { bytesWritten } = await file.write(text, start);
  if (bytesWritten < Buffer.byteLength(text)) throw Object.assign(new Error("a short write"), { code: "ENOSPC" });
  await file.truncate(start + bytesWritten);
}
