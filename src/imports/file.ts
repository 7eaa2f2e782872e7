import { isUtf8 } from "node:buffer";
import { open } from "node:fs/promises";
import type { Finding } from "./findings.ts";
import { DocumentError, limits } from "./tree.ts";

const causes: Record<string, string> = {
  ENOENT: "there is no such file",
  ENOTDIR: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: `this user (uid ${process.getuid?.()}) may not read it`,
};

/** The text of a file or pipe in UTF-8, UTF-16 or UTF-32. Throws a `DocumentError`. */
export async function readText(path: string): Promise<string> {
  return decodeText(await readBytes(path));
}

/** Reads in pieces, because a pipe or device does not tell its size. */
async function readBytes(path: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    const file = await open(path);
    try {
      while (size <= limits.fileBytes) {
        const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(64 * 1024));
        if (bytesRead === 0) return Buffer.concat(chunks);
        chunks.push(Buffer.from(buffer.subarray(0, bytesRead)));
        size += bytesRead;
      }
    } finally {
      await file.close();
    }
  } catch (error) {
    throw new DocumentError(`cannot be read: ${describeReadError(error)}`);
  }
  throw new DocumentError(`is larger than ${limits.fileBytes / 2 ** 20} MiB`);
}

export function describeReadError(error: unknown): string {
  const { code = "unknown error" } = error as NodeJS.ErrnoException;
  return causes[code] ?? code;
}

/** Tells the encoding as the YAML specification does: by the byte order mark, or the zeros of a first ASCII character. */
export function decodeText(bytes: Buffer): string {
  const head = bytes.subarray(0, 4).toString("hex");
  try {
    if (/^(0000feff|000000..)/.test(head)) return decodeUtf32(bytes, (offset) => bytes.readUInt32BE(offset));
    if (/^(fffe0000|..000000)/.test(head)) return decodeUtf32(bytes, (offset) => bytes.readUInt32LE(offset));
    if (/^(feff|00..)/.test(head)) return decodeUtf16(Buffer.from(bytes).swap16());
    if (/^(fffe|..00)/.test(head)) return decodeUtf16(bytes);
  } catch {
    throw new DocumentError("is not text, or is cut off; save it as UTF-8");
  }
  if (isUtf8(bytes)) return bytes.toString().replace(/^\uFEFF/, "");
  const lines = bytes.toString("latin1").split("\n");
  const line = lines.findIndex((text) => !isUtf8(Buffer.from(text, "latin1"))) + 1;
  throw new DocumentError("is neither UTF-8 nor UTF-16 text; save it as UTF-8", line);
}

function decodeUtf16(littleEndian: Buffer): string {
  return new TextDecoder("utf-16le", { fatal: true }).decode(littleEndian);
}

function decodeUtf32(bytes: Buffer, codePointAt: (offset: number) => number): string {
  let text = "";
  for (let offset = 0; offset < bytes.length; offset += 4) text += String.fromCodePoint(codePointAt(offset));
  return text.replace(/^\uFEFF/, "");
}

/** The finding for a file that could not be read or parsed. Any other error is thrown on. */
export function documentFinding(error: unknown, what: string, file: string | undefined): Finding {
  if (!(error instanceof DocumentError)) throw error;
  const message = error.path.length === 0 ? `${what} ${error.message}` : error.message;
  return { path: error.path, message, file, line: error.line };
}
