import { createHash } from "node:crypto";
import { gunzipSync } from "node:zlib";

/** A chart cannot be pulled or rendered. The message completes "the chart …". */
export class ChartError extends Error {}

/** An archive is kept in a Secret, which holds at most 1 MiB. */
export const MAX_ARCHIVE_BYTES = 512 * 1024;
const MAX_UNPACKED_MIB = 16;

export function archiveDigest(bytes: Buffer): string {
  return `sha256:${createHash("sha256").update(bytes).digest("hex")}`;
}

/** Throws unless the bytes are a gzip file within the limits. */
export function checkArchive(archive: Buffer): void {
  if (archive.length > MAX_ARCHIVE_BYTES) throw new ChartError(`is larger than ${MAX_ARCHIVE_BYTES / 1024} KiB`);
  try {
    gunzipSync(archive, { maxOutputLength: MAX_UNPACKED_MIB * 1024 * 1024 });
  } catch (cause) {
    const fault =
      cause instanceof RangeError
        ? `unpacks to more than ${MAX_UNPACKED_MIB} MiB`
        : "is not a whole .tgz file, as helm package writes it";
    throw new ChartError(fault, { cause });
  }
}
