import { constants, createReadStream, fstatSync, openSync, readFileSync, statSync } from "node:fs";
import { Socket } from "node:net";
import { dirname, resolve } from "node:path";
import type { Readable } from "node:stream";
import { isatty, ReadStream } from "node:tty";
import type { Finding } from "../findings.ts";
import { refuseEncrypted } from "./encrypted.ts";
import { decodeText } from "./text.ts";
import { DocumentError, LimitError, limits } from "./tree.ts";

const HEADER_BYTES = 64;
const GZIP_MAGIC = Buffer.from([0x1f, 0x8b]);

const causes: Record<string, string> = {
  ENOENT: "there is no such file",
  ENOTDIR: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: `this user (uid ${process.getuid?.()}) may not read it`,
};

/** The text of a file or pipe. Throws a `DocumentError` if it cannot be read, is not text, or is still encrypted. */
export async function readText(path: string): Promise<string> {
  return textOf(await readBytes(path));
}

/** Like `readText`, but gives a gzip archive in base64. */
export async function readTextOrArchive(path: string): Promise<string> {
  const bytes = await readBytes(path);
  return bytes.subarray(0, GZIP_MAGIC.length).equals(GZIP_MAGIC) ? bytes.toString("base64") : textOf(bytes);
}

function textOf(bytes: Buffer): string {
  // Check the header before decoding, because some tools write binary data after it.
  refuseEncrypted(bytes.toString("latin1", 0, HEADER_BYTES));
  const text = decodeText(bytes);
  refuseEncrypted(text);
  return text;
}

/**
 * The folder that relative paths inside this file start from: the file's own folder, or the working directory for a
 * pipe.
 */
export function folderOf(path: string | undefined): string {
  const isOnDisk =
    path !== undefined && !/^\/(dev\/(stdin$|fd\/)|proc\/\w+\/fd\/)/.test(resolve(path)) && !isStream(path);
  return resolve(isOnDisk ? dirname(path) : ".");
}

/** Whether the path is a pipe or a device. Reading such a path may never end. */
export function isStream(path: string): boolean {
  try {
    return !statSync(path).isFile();
  } catch {
    return false;
  }
}

/** No call may block, because Node cannot exit while one of its threads waits for a pipe or a terminal. */
function openStream(path: string): Readable {
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  if (fstatSync(fd).isFIFO()) return new Socket({ fd, writable: false });
  return isatty(fd) ? new ReadStream(fd) : createReadStream(path, { fd });
}

/** Reads up to the size limit. A pipe or device has no known size, so it is read in chunks. */
export async function readBytes(path: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    // Read regular files directly: a stream takes ten times as long, and a landscape may have thousands of files.
    const stats = statSync(path);
    const isSmallFile = stats.isFile() && stats.size > 0 && stats.size <= limits.fileBytes;
    if (isSmallFile) return readFileSync(path);
    for await (const chunk of openStream(path) as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > limits.fileBytes) break;
    }
  } catch (error) {
    throw new DocumentError(`cannot be read: ${describeReadError(error)}`);
  }
  if (size > limits.fileBytes) throw new LimitError(`is larger than ${limits.fileBytes / 2 ** 20} MiB`);
  return Buffer.concat(chunks);
}

export function describeReadError(error: unknown): string {
  const { code = "unknown error" } = error as NodeJS.ErrnoException;
  return causes[code] ?? code;
}

/** Turns a `DocumentError` into a finding. `what` names the file in the message. Any other error is thrown again. */
export function documentFinding(error: unknown, what: string, file: string | undefined): Finding {
  if (!(error instanceof DocumentError)) throw error;
  const message = error.path.length === 0 ? `${what} ${error.message}` : error.message;
  return { path: error.path, message, file, line: error.line };
}
