// `--force-new-cluster` drops the entries of a member's log that the member does not know to be committed. A follower
// learns of a commit late, and writes it down only with the next entry, so the last answered writes would be lost. etcd
// has no command to keep them. So this appends one record to a copy of the log, which says that all of it is committed.
import { appendFile, readdir, readFile, truncate } from "node:fs/promises";
import { join } from "node:path";
import { bytesAt, decodeFields, encodeFields, numberAt, type Fields } from "./protobuf.ts";

// From etcd's walpb.Record, raftpb.Entry and raftpb.HardState. They are the same in all versions.
const RECORD = { type: 1, crc: 2, data: 3 };
const TYPE = { entry: 2n, state: 3n, crc: 4n };
const ENTRY_INDEX = 3;
const STATE_COMMIT = 3;
/** No file of a log comes near this size, so a length that leads beyond it is damaged. */
const MOST_BYTES = 128 * 2 ** 20;

interface Segment {
  /** Where the last whole record ends. Zeros follow, or a record that was being written. */
  end: number;
  crc: number;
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

function readSegment(bytes: Buffer): Segment {
  const segment: Segment = { end: 0, crc: 0 };
  const lengthAt = (offset: number): number => (offset + 8 <= bytes.length ? bytes.readUIntLE(offset, 6) : 0);
  for (let length = lengthAt(0); length > 0; length = lengthAt(segment.end)) {
    const next = segment.end + 8 + Math.ceil(length / 8) * 8;
    const record = decodeFields(bytes.subarray(segment.end + 8, segment.end + 8 + length));
    const type = numberAt(record, RECORD.type);
    const data = bytesAt(record, RECORD.data);
    const crc = Number(numberAt(record, RECORD.crc));
    if (!record || next > bytes.length || (type !== TYPE.crc && crc !== crcAfter(segment.crc, data))) break;
    if (type === TYPE.entry) segment.lastIndex = numberAt(decodeFields(data), ENTRY_INDEX);
    if (type === TYPE.state) segment.state = decodeFields(data);
    segment.crc = crc;
    segment.end = next;
  }
  // A write that was cut short is the last thing in the file.
  const torn = 8 + Math.ceil(lengthAt(segment.end) / 8) * 8;
  if (segment.end + torn > MOST_BYTES || bytes.subarray(segment.end + torn).some(Boolean)) {
    throw new Error(`its log has a damaged record at byte ${segment.end}`);
  }
  return segment;
}

/** Marks every entry of the log in this folder as committed. */
export async function commitWholeLog(folder: string): Promise<void> {
  const [newest, ...older] = (await readdir(folder))
    .filter((name) => name.endsWith(".wal"))
    .sort()
    .reverse();
  if (newest === undefined) throw new Error("it has no log");
  const { end, crc, state, lastIndex } = readSegment(await readFile(join(folder, newest)));
  if (!state) throw new Error("its log is empty");
  // A file's name has the index of its first entry, whether or not that entry has come.
  const last = lastIndex ?? (older.length > 0 ? BigInt(`0x${newest.slice(17, 33)}`) - 1n : 0n);
  if (last > numberAt(state, STATE_COMMIT)) state.set(STATE_COMMIT, last);

  const data = encodeFields(state);
  const record: Fields = new Map();
  record.set(RECORD.type, TYPE.state);
  record.set(RECORD.crc, BigInt(crcAfter(crc, data)));
  record.set(RECORD.data, data);
  await truncate(join(folder, newest), end);
  await appendFile(join(folder, newest), frameOf(encodeFields(record)));
}
