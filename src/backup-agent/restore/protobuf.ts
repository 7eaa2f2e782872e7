// Just enough of protobuf's wire format to look into an object, and into etcd's log, without their schemas.

/** A message's top-level fields by their numbers. A repeated field keeps its last value. */
export type Fields = Map<number, bigint | Buffer>;

const VARINT = 0;
const BYTES = 2;

/** Undefined unless all of `bytes` is one message. Neither Kubernetes nor etcd has top-level fields of a fixed width. */
export function decodeFields(bytes: Buffer): Fields | undefined {
  const fields: Fields = new Map();
  let offset = 0;

  function readVarint(): bigint | undefined {
    let value = 0n;
    for (let shift = 0n; offset < bytes.length && shift < 64n; shift += 7n) {
      const byte = bytes.readUInt8(offset++);
      value |= BigInt(byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
    return undefined;
  }

  while (offset < bytes.length) {
    const tag = Number(readVarint() ?? 0);
    const value = readVarint();
    if (tag < 8 || value === undefined) return undefined;
    if (tag % 8 === VARINT) {
      fields.set(tag >> 3, value);
      continue;
    }
    const end = offset + Number(value);
    if (tag % 8 !== BYTES || end > bytes.length) return undefined;
    fields.set(tag >> 3, bytes.subarray(offset, end));
    offset = end;
  }
  return fields;
}

export function encodeFields(fields: Fields): Buffer {
  const parts = [...fields].flatMap(([number, value]) =>
    typeof value === "bigint"
      ? [varint(number * 8 + VARINT), varint(value)]
      : [varint(number * 8 + BYTES), varint(value.length), value],
  );
  return Buffer.concat(parts);
}

function varint(value: number | bigint): Buffer {
  const bytes: number[] = [];
  let rest = BigInt(value);
  for (; rest >= 0x80n; rest >>= 7n) bytes.push(Number(rest & 0x7fn) | 0x80);
  return Buffer.from([...bytes, Number(rest)]);
}

export function numberAt(fields: Fields | undefined, number: number): bigint {
  const value = fields?.get(number);
  return typeof value === "bigint" ? value : 0n;
}

export function bytesAt(fields: Fields | undefined, number: number): Buffer {
  const value = fields?.get(number);
  return Buffer.isBuffer(value) ? value : Buffer.alloc(0);
}
