import { createWriteStream, fstatSync, lstatSync, statSync, writeFileSync, type BigIntStats } from "node:fs";
import { open, readFile } from "node:fs/promises";
import { Socket } from "node:net";
import { devNull } from "node:os";
import { resolve } from "node:path";
import type { Writable } from "node:stream";
import { NO_FILE, overwrite, syncAndReadBack, UNREADABLE, type Sink } from "./sink.ts";

export const STDOUT = 1;
export const STDERR = 2;

function statsOf(file: string | number): BigIntStats | undefined {
  try {
    return typeof file === "number" ? fstatSync(file, { bigint: true }) : statSync(file, { bigint: true });
  } catch {
    return undefined;
  }
}

/**
 * Whether a path or descriptor refers to the same file as `descriptor`. /dev/null does not count, since no output mixes
 * there.
 */
export function sharesFile(file: string | number, descriptor: number): boolean {
  const ours = statsOf(descriptor);
  const isOurs = (other: BigIntStats | undefined): boolean => other?.dev === ours?.dev && other?.ino === ours?.ino;
  return ours !== undefined && isOurs(statsOf(file)) && !isOurs(statsOf(devNull));
}

/**
 * The file descriptor that a path such as /dev/stdout refers to. Such a file must not be replaced, or its reader would
 * be cut off.
 */
export function descriptorOf(path: string): number | undefined {
  const absolute = resolve(path);
  const number = /^\/(?:dev|proc\/self)\/fd\/(\d+)$/.exec(absolute)?.[1];
  if (number !== undefined) return Number(number);
  if (absolute === "/dev/stdout") return STDOUT;
  if (absolute === "/dev/stderr") return STDERR;
  // If the path names a regular file directly, replace it atomically, even if stdout or stderr goes there too.
  return [STDOUT, STDERR].find((descriptor) => sharesFile(path, descriptor) && !lstatSync(path).isFile());
}

export async function descriptorSink(descriptor: number): Promise<Sink> {
  const notKept = await notKeptReason(descriptor);
  return { notKept, write: notKept ? streamWriter(descriptor) : fileWriter(descriptor) };
}

async function notKeptReason(descriptor: number): Promise<string | undefined> {
  const stats = fstatSync(descriptor);
  if (!stats.isFile()) return NO_FILE;
  if (stats.nlink === 0) return "is a file that has been deleted";
  if (sharesFile(descriptor, STDERR)) return "also takes the log";
  return open(`/dev/fd/${descriptor}`, "r").then(
    (file) => file.close().then(() => undefined),
    () => UNREADABLE,
  );
}

/** Whether the file holds only comments in UTF-8. Exports can be appended to such a file, and it stays one document. */
export function isOnlyComments(content: Buffer): boolean {
  return !/^[ \t]*[^#\s]/m.test(content.toString());
}

/**
 * New exports replace earlier ones, even after the shell's `>>`, so that the file stays one document. Comments at the
 * top are kept.
 */
function fileWriter(descriptor: number): Sink["write"] {
  let start: number | undefined;
  return async (text) => {
    const { size, nlink } = fstatSync(descriptor);
    if (nlink === 0) throw new Error("the file behind that descriptor has been deleted; run again with another file");
    const path = `/dev/fd/${descriptor}`;
    if (start === undefined && !isOnlyComments(await readFile(path))) start = 0;
    const file = await open(path, start === undefined ? "r" : "r+");
    try {
      if (start === undefined) {
        start = size;
        // Write through the descriptor itself, so that its offset moves and the next writer continues after the
        // exports.
        writeFileSync(descriptor, text);
      } else {
        await overwrite(file, text, start);
      }
      await syncAndReadBack(file, text, start);
    } finally {
      await file.close();
    }
  };
}

/** A stream gets a further document only when the exports have changed. */
function streamWriter(descriptor: number): Sink["write"] {
  const stream = streamOf(descriptor);
  let last: string | undefined;
  let separator = "";
  return async (text, signal) => {
    if (text === last) return;
    const document = separator + text;
    separator = "---\n";
    await send(stream, document, signal);
    last = text;
  };
}

function streamOf(descriptor: number): Writable {
  if (descriptor === STDOUT) return process.stdout;
  if (descriptor === STDERR) return process.stderr;
  const stats = fstatSync(descriptor);
  const mayFill = stats.isFIFO() || stats.isSocket();
  const stream = mayFill ? new Socket({ fd: descriptor, readable: false }) : createWriteStream("", { fd: descriptor });
  // Each write reports its own error.
  return stream.on("error", () => {});
}

function send(stream: Writable, text: string, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(signal.reason);
    if (signal.aborted) return giveUp();
    signal.addEventListener("abort", giveUp);
    stream.write(text, (error) => {
      signal.removeEventListener("abort", giveUp);
      if (error) reject(error);
      else resolve();
    });
  });
}
