import { isUtf8 } from "node:buffer";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { DocumentError } from "./tree.ts";

/** What the decoder puts in place of bytes that are not valid in the encoding. */
const REPLACEMENT = "\uFFFD";

/** The text of a file: UTF-8, or UTF-16 if a byte order mark says so. Throws a `DocumentError` for anything else. */
export function decodeText(bytes: Buffer): string {
  const text = legacyHookDecode(bytes);
  if (text.includes("\0")) {
    throw new DocumentError(
      "holds NUL bytes, so it is binary, UTF-32, or UTF-16 without a byte order mark; " +
        "save text as UTF-8, and give binary data as base64",
    );
  }
  // A valid UTF-8 file may hold the replacement character itself.
  if (text.includes(REPLACEMENT) && !isUtf8(bytes)) {
    const line = text.slice(0, text.indexOf(REPLACEMENT)).split("\n").length;
    throw new DocumentError(
      "is neither UTF-8 nor UTF-16 text: it is cut off, binary, or in an encoding such as Latin-1; save it as UTF-8",
      line,
    );
  }
  return text;
}
