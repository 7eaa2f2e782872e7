// Markdown of a limited size. Text from users or clusters stands only in code blocks and code spans, where GitHub reads
// no HTML, link or @mention.
import { escapeControls } from "./text.ts";

/** A longer line goes on in the next one, so that a block can be cut line by line. */
const LINE_PIECE = /.{1,500}/gsu;
/** A block gets at least this room, or is left out. Less would hold little more than its heading. */
const LEAST_BYTES = 3_000;
/** These characters break a line, or make text appear in another order than it has. */
const MISLEADING = /[\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

/** A heading with a code block. */
export interface Block {
  /** Markdown that stands before the code block. It is never cut. */
  lead: string;
  /** The lines of each entry, as plain text. An entry's first line is the last to be cut. */
  entries: readonly (readonly string[])[];
  language?: "diff";
}

export interface Fitted {
  /** The blocks that have found room, in their order. */
  texts: string[];
  /** How many lines are left out, also those of the blocks that found no room. */
  cutLines: number;
}

export function bytesOf(texts: readonly string[]): number {
  // Each text is followed by an empty line.
  return texts.reduce((sum, text) => sum + Buffer.byteLength(text) + 2, 0);
}

function visible(text: string): string {
  return escapeControls(text).replace(MISLEADING, (character) => `\\u${character.charCodeAt(0).toString(16)}`);
}

/** More backticks than the text has in a row, so that the text cannot close the code. */
function fenceFor(text: string, least: number): string {
  const runs: string[] = text.match(/`+/g) ?? [];
  return "`".repeat(runs.reduce((most, run) => Math.max(most, run.length + 1), least));
}

/** A name as inline code. Not for a table, where a pipe ends the cell even in code. */
export function codeSpan(name: string): string {
  const text = visible(name).replaceAll("\n", "");
  const fence = fenceFor(text, 1);
  return fence.length > 1 ? `${fence} ${text} ${fence}` : `${fence}${text}${fence}`;
}

function shortLines(text: string): string[] {
  const piecesOf = (line: string): string[] => line.match(LINE_PIECE) ?? [""];
  return visible(text)
    .split("\n")
    .flatMap((line) => piecesOf(line).map((piece, index) => (index === 0 ? piece : `    ${piece}`)));
}

function lineCount(entries: Block["entries"]): number {
  return entries.reduce((sum, lines) => sum + lines.length, 0);
}

/** The block with its first `count` entries, each with at most `depth` lines. */
function shown({ lead, entries, language }: Block, count: number, depth: number): { text: string; cutLines: number } {
  const kept = entries.slice(0, count);
  const lines = kept.flatMap((entry) =>
    entry.length > depth ? [...entry.slice(0, depth), `      … lines cut: ${entry.length - depth}`] : entry,
  );
  if (count < entries.length) lines.push(`… and ${entries.length - count} more, which are cut`);
  const code = lines.join("\n");
  const fence = fenceFor(code, 3);
  return {
    text: `${lead}\n\n${fence}${language ?? "text"}\n${code}\n${fence}`,
    cutLines: lineCount(entries) - lineCount(kept.map((entry) => entry.slice(0, depth))),
  };
}

/** The highest number from 1 to `most` that passes, by bisection. 0 if none does. */
function highest(most: number, passes: (number: number) => boolean): number {
  let low = 0;
  let high = most;
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (passes(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** Shortens the longest entries first. Only if their first lines alone are too many, it leaves out the last entries. */
function within(block: Block, bytes: number): { text?: string; cutLines: number } {
  const { entries } = block;
  const fits = (count: number, depth: number): boolean => bytesOf([shown(block, count, depth).text]) <= bytes;
  const longest = entries.reduce((most, lines) => Math.max(most, lines.length), 1);
  if (fits(entries.length, longest)) return shown(block, entries.length, longest);
  const depth = highest(longest, (tried) => fits(entries.length, tried));
  if (depth > 0) return shown(block, entries.length, depth);
  const count = highest(entries.length, (tried) => fits(tried, 1));
  return count > 0 ? shown(block, count, 1) : { cutLines: lineCount(entries) };
}

/** Renders the blocks in at most `bytes`. Small blocks stay whole, and the large ones share the rest evenly. */
export function fitBlocks(blocks: readonly Block[], bytes: number): Fitted {
  const measured = blocks.map((given, position) => {
    const block = { ...given, entries: given.entries.map((lines) => lines.flatMap(shortLines)) };
    return { block, position, size: bytesOf([shown(block, block.entries.length, Infinity).text]) };
  });
  const texts: (string | undefined)[] = [];
  let cutLines = 0;
  let room = bytes;
  for (const [done, { block, position }] of measured.toSorted((a, b) => a.size - b.size).entries()) {
    const share = Math.max(room / (blocks.length - done), Math.min(room, LEAST_BYTES));
    const fitted = within(block, share);
    texts[position] = fitted.text;
    cutLines += fitted.cutLines;
    if (fitted.text !== undefined) room -= bytesOf([fitted.text]);
  }
  return { texts: texts.filter((text) => text !== undefined), cutLines };
}
