import { closeSync, constants, openSync, writeFileSync } from "node:fs";

/** Kubernetes keeps this much of a termination message. */
const MAX_BYTES = 4096;
/**
 * A failure states its cause first and its remedy last, so these lines are kept. They always fit at the narrowest
 * width.
 */
const FIRST_LINES = 10;
const LAST_LINES = 2;
const WIDTHS = [4000, 2000, 1000, 500, 320] as const;
/** A line from a pod's log. */
const QUOTED = /^\s+\| /;
const GAP = " [...] ";

/** Shortens a line by cutting out its middle, because a one-line message also ends with its remedy. */
function narrowed(line: string, width: number): string {
  const bytes = Buffer.from(line);
  if (bytes.length <= width) return line;
  const half = Math.floor((width - GAP.length) / 2);
  const start = bytes.subarray(0, half).toString();
  const end = bytes.subarray(-half).toString();
  return `${start.replace(/\uFFFD+$/, "")}${GAP}${end.replace(/^\uFFFD+/, "")}`;
}

/** The chosen lines in their original order. Each gap says how many lines were left out. */
function excerpt(lines: readonly string[], chosen: readonly number[], width: number): string {
  return chosen
    .toSorted((a, b) => a - b)
    .flatMap((index, place, sorted) => {
      const skipped = index - (sorted[place - 1] ?? -1) - 1;
      return [...(skipped > 0 ? [`[lines left out: ${skipped}]`] : []), narrowed(lines[index] ?? "", width)];
    })
    .join("\n");
}

/** Shortens a failure's text to fit a termination message. Long lines are cut first, then quoted logs are dropped. */
export function terminationMessage(message: string): string {
  const fits = (text: string): boolean => Buffer.byteLength(text) <= MAX_BYTES;
  if (fits(message)) return message;
  const lines = message.trimEnd().split("\n");
  const rank = (index: number): number => {
    if (index < FIRST_LINES || index >= lines.length - LAST_LINES) return 0;
    return QUOTED.test(lines[index] ?? "") ? 2 : 1;
  };
  const ranked = [...lines.keys()].sort((a, b) => rank(a) - rank(b));
  const widest = (count: number): string | undefined =>
    WIDTHS.map((width) => excerpt(lines, ranked.slice(0, count), width)).find(fits);

  let count = 1;
  while (count < lines.length && widest(count + 1) !== undefined) count++;
  return widest(count) ?? "";
}

/** Secrets must already be masked in the message, because a secret that has been cut can no longer be recognised. */
export function writeTerminationMessage(message: string): void {
  const path = process.env.GROUNDWORK_TERMINATION_LOG ?? "/dev/termination-log";
  try {
    // These flags never create the file, and never block on a pipe that has no reader.
    const file = openSync(path, constants.O_WRONLY | constants.O_TRUNC | constants.O_NONBLOCK);
    writeFileSync(file, terminationMessage(message));
    closeSync(file);
  } catch {
    // The log has the same text.
  }
}
