// `--force-new-cluster` drops the entries of a member's log that the member does not know to be committed. A follower
// learns of a commit late, and writes it down only with the next entry, so the last answered writes would be lost. etcd
// has no command to keep them. So this appends one record to a copy of the log, which says that all of it is committed.
import { createReadStream } from "node:fs";
import { appendFile, readdir, readFile, truncate } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { bytesAt, decodeFields, encodeFields, numberAt, type Fields } from "./protobuf.ts";

// From etcd's walpb.Record, raftpb.Entry and raftpb.HardState.
const RECORD = { type: 1, crc: 2, data: 3 };
const TYPE = { entry: 2n, state: 3n, crc: 4n };
const ENTRY_INDEX = 3;
const STATE_COMMIT = 3;
/** No file of a log comes near this size, so a length that leads beyond it is damaged. */
const MOST_BYTES = 128 * 2 ** 20;

interface Records {
  /** Where the last whole record ends. Zeros follow, or a record that was being written. */
  end: number;
  crc: number;
  firstIndex?: bigint;
  lastIndex?: bigint;
  state?: Fields;
}

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  let value = byte;
  for (let bit = 0; bit < 8; bit++) value = (value >>> 1) ^ (value & 1 ? 0x82f63b78 : 0);
  return value;
});

/** CRC-32C, which Node lacks. Each record's checksum goes on from the one before. */
function crcAfter(former: number, data: Buffer): number {
  let crc = ~former;
  for (let index = 0; index < data.length; index++) {
    crc = (CRC_TABLE[(crc ^ (data[index] ?? 0)) & 0xff] ?? 0) ^ (crc >>> 8);
  }
  return ~crc >>> 0;
}

/** A frame is eight bytes with the record's length, the record, and padding up to a multiple of eight. */
function frameOf(record: Buffer): Buffer {
  const padding = -record.length & 7;
  const frame = Buffer.alloc(8 + record.length + padding);
  frame.writeUInt32LE(record.length);
  frame.writeUInt8(padding && 0x80 | padding, 7);
  record.copy(frame, 8);
  return frame;
}

const lengthAt = (bytes: Buffer, offset: number) => (offset + 8 <= bytes.length ? bytes.readUIntLE(offset, 6) : 0);
const frameEnd = (bytes: Buffer, offset: number) => offset + 8 + Math.ceil(lengthAt(bytes, offset) / 8) * 8;

/** Reads records as long as their checksums are right. `crc` is that of the record before `bytes`. */
function readRecords(bytes: Buffer, crc: number): Records {
  const records: Records = { end: 0, crc };
  for (let length = lengthAt(bytes, 0); length > 0; length = lengthAt(bytes, records.end)) {
    const record = decodeFields(bytes.subarray(records.end + 8, records.end + 8 + length));
    const type = numberAt(record, RECORD.type);
    const data = bytesAt(record, RECORD.data);
    const stated = Number(numberAt(record, RECORD.crc));
    const end = frameEnd(bytes, records.end);
    if (!record || end > bytes.length || (type !== TYPE.crc && stated !== crcAfter(records.crc, data))) break;
    if (type === TYPE.entry) records.lastIndex = numberAt(decodeFields(data), ENTRY_INDEX);
    if (type === TYPE.state) records.state = decodeFields(data);
    records.firstIndex ??= records.lastIndex;
    records.crc = stated;
    records.end = end;
  }
  return records;
}

/** A write that was cut short is the last thing in the file. */
function endsWell(bytes: Buffer, end: number): boolean {
  const torn = frameEnd(bytes, end);
  return torn <= MOST_BYTES && !bytes.subarray(torn).some(Boolean);
}

/**
 * Marks every entry of the log in this folder as committed. A log that is not understood stays as it is, for etcd to
 * judge. Once etcd has started, the result tells whether etcd has kept all entries.
 */
export async function commitWholeLog(folder: string): Promise<() => Promise<boolean>> {
  const newest = (await readdir(folder)).sort().at(-1);
  if (newest === undefined) throw new Error("it has no log");
  const path = join(folder, newest);
  const bytes = await readFile(path);
  const { end, crc, state, lastIndex } = readRecords(bytes, 0);
  if (!state || !endsWell(bytes, end)) return () => Promise.resolve(false);
  // A file's name has the index of its first entry, whether or not that entry has come.
  const written = lastIndex ?? BigInt(`0x${newest.slice(17, 33)}`) - 1n;
  if (written > numberAt(state, STATE_COMMIT)) state.set(STATE_COMMIT, written);

  const data = encodeFields(state);
  const record: Fields = new Map();
  record.set(RECORD.type, TYPE.state);
  record.set(RECORD.crc, BigInt(crcAfter(crc, data)));
  record.set(RECORD.data, data);
  await truncate(path, end);
  await appendFile(path, frameOf(encodeFields(record)));
  return () => goesOnAfter(path, { end, crc }, numberAt(state, STATE_COMMIT));
}

/** If etcd has dropped entries, its own first entry takes the place of one of them. */
async function goesOnAfter(path: string, { end, crc }: Records, index: bigint): Promise<boolean> {
  const added = await buffer(createReadStream(path, { start: end, end: end + 2 ** 16 })).catch(() => Buffer.alloc(0));
  return readRecords(added, crc).firstIndex === index + 1n;
}
