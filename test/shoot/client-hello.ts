// Reads the server name that a TLS client asks for, which it sends in the open.
const RECORD_HEADER = 5;
/** The message's type and length, the protocol's version and the client's random bytes. */
const FIXED_FIELDS = 4 + 2 + 32;
const SERVER_NAME_EXTENSION = 0;

/** A ClientHello may be larger than one packet. */
export const hasWholeRecord = (bytes) =>
  bytes.length >= RECORD_HEADER && bytes.length >= RECORD_HEADER + bytes.readUInt16BE(3);

/** Gives `undefined` if the ClientHello has no name, and throws if it is cut short. */
export function serverNameIn(bytes) {
  let at = RECORD_HEADER + FIXED_FIELDS;
  // The session's id, the cipher suites and the compression methods each start with their length.
  for (const width of [1, 2, 1]) at += width + bytes.readUIntBE(at, width);
  const end = at + 2 + bytes.readUInt16BE(at);
  for (at += 2; at < end; at += 4 + bytes.readUInt16BE(at + 2)) {
    if (bytes.readUInt16BE(at) !== SERVER_NAME_EXTENSION) continue;
    // After the extension's header come the length of the list, the type of the name, and the name's length.
    const start = at + 4 + 2 + 1 + 2;
    return bytes.toString("latin1", start, start + bytes.readUInt16BE(start - 2));
  }
  return undefined;
}
