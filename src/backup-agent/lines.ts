import type { Readable } from "node:stream";

/** Unlike `readline`, this reads no further ahead than its reader, and drops a last line that was cut. */
export async function* linesOf(stream: Readable): AsyncGenerator<string> {
  let begun = "";
  for await (const chunk of stream.setEncoding("utf8")) {
    const lines = (chunk as string).split("\n");
    lines[0] = begun + lines[0];
    begun = lines.pop() ?? "";
    yield* lines;
  }
}
