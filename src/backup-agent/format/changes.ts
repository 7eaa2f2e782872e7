// A file of changes: gzipped lines of JSON, sealed or not. The first line holds the file's own name, and each further
// line one revision. So a file that was cut, altered or renamed does not open.
import { createHash } from "node:crypto";
import { createGunzip, gzipSync } from "node:zlib";
import type { Decrypter, Encrypter } from "age-encryption";
import { linesOf } from "../lines.ts";
import { changesName, isSealed, type ChangesName } from "./names.ts";
import { failToOpen } from "./seal.ts";

const FORMAT = 1;

/** `key` and `value` are in base64. `lease` is the lease's id, in decimal digits. */
export type Change = { type: "put"; key: string; value: string; lease?: string } | { type: "delete"; key: string };

/** All that one transaction has changed, in etcd's order. */
export interface Revision {
  revision: number;
  /** When the shipper received it. */
  time: string;
  changes: Change[];
  /** The length in seconds of each lease that `changes` names. Absent if it names none. */
  leases?: Record<string, number>;
}

export interface ChangesFile extends ChangesName {
  name: string;
}

export function revisionDigest({ revision, changes }: Pick<Revision, "revision" | "changes">): string {
  return createHash("sha256")
    .update(JSON.stringify([revision, changes]))
    .digest("hex")
    .slice(0, 12);
}

function compressLines(values: readonly object[]): Buffer {
  return gzipSync(values.map((value) => `${JSON.stringify(value)}\n`).join(""));
}

/** A piece of a file. gzip reads pieces that follow each other as one text. */
export function compressRevisions(revisions: readonly Revision[]): Buffer {
  return compressLines(revisions);
}

export async function encodeChanges(
  range: ChangesName,
  pieces: readonly Buffer[],
  encrypter: Encrypter | undefined,
): Promise<{ name: string; data: Uint8Array }> {
  const name = changesName(range, encrypter !== undefined);
  const data = Buffer.concat([compressLines([{ format: FORMAT, name }]), ...pieces]);
  return { name, data: encrypter ? await encrypter.encrypt(data) : data };
}

async function* checkedRevisions(file: ChangesFile, compressed: Uint8Array): AsyncGenerator<Revision> {
  let next: number | undefined;
  for await (const line of linesOf(createGunzip({ chunkSize: 64 * 1024 }).end(compressed))) {
    if (next === undefined) {
      const { format, name } = JSON.parse(line) as { format: number; name: string };
      if (format !== FORMAT) throw new Error(`it has the format ${format}, which this Groundwork does not know`);
      if (name !== file.name) throw new Error(`it was written as ${name}`);
      next = file.first;
      continue;
    }
    const revision = JSON.parse(line) as Revision;
    if (revision.revision !== next) throw new Error(`it holds revision ${revision.revision} in place of ${next}`);
    next += 1;
    yield revision;
  }
  if (next !== file.last + 1) throw new Error(`it does not end with revision ${file.last}`);
}

/** The file's revisions. An unsealed file has passed all checks only once it has been read to its end. */
export async function* decodeChanges(
  file: ChangesFile,
  data: Uint8Array,
  decrypter: Decrypter,
): AsyncGenerator<Revision> {
  try {
    yield* checkedRevisions(file, isSealed(file.name) ? await decrypter.decrypt(data) : data);
  } catch (error) {
    failToOpen(file.name)(error);
  }
}
