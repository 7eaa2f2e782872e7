import { DocumentError } from "./tree.ts";

export interface JsonMember {
  key: string;
  value: unknown;
  line: number;
}

/** The members of a JSON object, in order. `JSON.parse` alone gives no line, and its errors quote the text. */
export async function parseJsonObject(text: string): Promise<JsonMember[]> {
  const { parse } = await import("@humanwhocodes/momoa");
  let body;
  try {
    body = parse(text, { mode: "json" }).body;
  } catch (error) {
    // No cause is kept, since the parser's message quotes what it found.
    throw new DocumentError(
      "is not valid JSON, which allows no comments, single quotes or trailing commas",
      (error as { line?: number }).line,
    );
  }
  if (body.type !== "Object") throw new DocumentError("must be a JSON object", body.loc.start.line);

  return body.members.map(({ name, value }) => {
    const line = name.loc.start.line;
    const read = ({ loc }: typeof name | typeof value): unknown => {
      try {
        return JSON.parse(text.slice(loc.start.offset, loc.end.offset));
      } catch {
        throw new DocumentError("is not valid JSON", line);
      }
    };
    return { key: String(read(name)), value: read(value), line };
  });
}
