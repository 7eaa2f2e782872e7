// js-yaml reads and writes all our YAML, but it cannot be stopped part-way: 15 MB of `1,1,1` cost it over 1 GB.
// So the lexer of `yaml`, which builds nothing, counts the values of a large text first. That is its only use.
import { CST, Lexer } from "yaml";

/** A key and its value. */
const PAIR = 2;
const IGNORED = new Set(["space", "newline", "comment"]);

/**
 * Whether the text holds more than `most` values, with aliases not expanded.
 * It counts the places where a value can stand, so empty values count too.
 */
export function holdsMoreValues(source: string, most: number): boolean {
  // One character adds at most two values, so a short text cannot exceed the limit.
  if (source.length * PAIR < most) return false;
  const brackets: ("list" | "map")[] = [];
  let count = 0;
  let previous: string | null = null;
  for (const token of new Lexer().lex(source)) {
    // The token after a "scalar" marker is the scalar's text, even if it looks like another kind of token.
    const type: string | null = previous === "scalar" ? "text" : CST.tokenType(token);
    if (type !== null && IGNORED.has(type)) continue;
    const inside = brackets.at(-1);
    const closes = type === "flow-seq-end" || type === "flow-map-end";
    const opensEntry = previous === "flow-seq-start" || previous === "flow-map-start" || previous === "comma";
    if (opensEntry && !closes) count += inside === "map" ? PAIR : 1;
    if (type === "seq-item-ind" || type === "doc-start" || type === "doc-end") count++;
    if ((type === "map-value-ind" || type === "explicit-key-ind") && inside !== "map") count += PAIR;
    if (count > most) return true;

    if (type === "flow-seq-start") brackets.push("list");
    if (type === "flow-map-start") brackets.push("map");
    if (closes) brackets.pop();
    previous = type;
  }
  return false;
}

/**
 * Whether the text has more than `most` lines. The parser needs some tens of bytes for each line, even an empty line.
 */
export function hasMoreLines(text: string, most: number): boolean {
  const lineBreak = /\r\n?|\n/g;
  let count = 0;
  while (count <= most && lineBreak.test(text)) count++;
  return count > most;
}
