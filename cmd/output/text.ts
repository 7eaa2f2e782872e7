import picocolors from "picocolors";

export type Colors = ReturnType<typeof picocolors.createColors>;

export function isTerminal(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY && process.env.TERM !== "dumb";
}

export function colorsFor(stream: NodeJS.WriteStream): Colors {
  const { NO_COLOR, FORCE_COLOR } = process.env;
  return picocolors.createColors(!NO_COLOR && (isTerminal(stream) || (Boolean(FORCE_COLOR) && FORCE_COLOR !== "0")));
}

/**
 * Escapes control characters and indents further lines, so that text from users or clusters cannot control the terminal
 * or fake a line of our output.
 */
export function escapeControls(text: string, indent = "  "): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(/[^\P{Cc}\n\t]/gu, escape).replaceAll("\n", `\n${indent}`);
}

export interface Cell {
  text: string;
  paint(text: string): string;
}

/** A table with aligned columns. Colour codes do not count towards a column's width. */
export function table(colors: Colors, header: string[], rows: (string | Cell)[][]): string {
  const cells = [header.map((text) => ({ text, paint: colors.bold })), ...rows].map((row) =>
    row
      .map((cell) => (typeof cell === "string" ? { text: cell, paint: String } : cell))
      .map((cell) => ({ ...cell, text: escapeControls(cell.text) })),
  );
  const widths = header.map((_, column) => Math.max(...cells.map((row) => row[column]?.text.length ?? 0)));
  const line = (row: Cell[]): string =>
    row.map(({ text, paint }, column) => paint(text) + " ".repeat((widths[column] ?? 0) - text.length)).join("  ");
  return cells.map((row) => line(row).trimEnd()).join("\n");
}

export function seconds(ms: number): string {
  return `${(ms / 1000).toFixed(1)} s`;
}
