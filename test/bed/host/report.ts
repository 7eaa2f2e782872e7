// The end of a test run's output, from the `{ title, code, output }` of each mocha process.
import { stripVTControlCharacters } from "node:util";

/** All failures together get about this many lines, since a CI log may show only its last few hundred. */
const LINES = 200;
const FEWEST_LINES = 20;

const countIn = (output, word) => Number(new RegExp(`^ {2}(\\d+) ${word}\\b`, "m").exec(output)?.[1] ?? 0);

/** Mocha's numbered failures, or all the output of a process that ended before it had listed them. */
function failuresIn(output) {
  const [, list] = output.split(/^ {2}\d+ failing$/m);
  return (list?.split(/^(?= {2}\d+\) )/m) ?? [output])
    .map((text) => text.replace(/^\n+/, "").trimEnd())
    .filter(Boolean);
}

/**
 * Keeps both ends of a failure: the title is at the start and the error near the end, with Groundwork's log between
 * them.
 */
function abridged(text, limit) {
  const lines = text.split("\n");
  if (lines.length <= limit) return text;
  const head = Math.floor(limit / 4);
  return [...lines.slice(0, head), `     [${lines.length - limit} lines left out]`, ...lines.slice(head - limit)].join(
    "\n",
  );
}

/** The failures of every process once more, then the totals and what failed. */
export function summary(results) {
  const plain = results.map((result) => ({ ...result, output: stripVTControlCharacters(result.output) }));
  const failed = plain.filter(({ code }) => code !== 0);
  const failures = failed.flatMap(({ title, output }) => failuresIn(output).map((text) => ({ title, text })));
  const limit = Math.max(Math.floor(LINES / failures.length), FEWEST_LINES);
  const total = (word) => plain.reduce((sum, { output }) => sum + countIn(output, word), 0);
  return [
    ...failures.map(({ title, text }) => `In ${title}:\n${abridged(text, limit)}\n`),
    `In all: ${["passing", "pending", "failing"].map((word) => `${total(word)} ${word}`).join(", ")}`,
    ...failed.map(({ title }) => `  failed: ${title}`),
  ].join("\n");
}
