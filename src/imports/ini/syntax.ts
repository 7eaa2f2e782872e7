// INI as Go's gcfg reads it, a dialect of git-config. The INI libraries for Node differ from it in quoting, escapes,
// subsections and repeated keys, and accept what would stop a Go program from starting.
import { DocumentError } from "../document/tree.ts";

export interface IniEntry {
  key: string;
  /** Undefined for a key without `=`, which sets a flag or empties a list. */
  value: string | undefined;
  line?: number;
}

export interface IniSection {
  name: string;
  subsection?: string;
  entries: IniEntry[];
  line?: number;
}

const name = String.raw`\p{L}[\p{L}\p{Nd}-]*`;
const blank = String.raw`[ \t\r]*`;
const rest = String.raw`${blank}(?:[;#][^\n]*)?$`;
const emptyLine = `^${rest}`;
const headerLine = String.raw`^${blank}\[${blank}(${name})${blank}(?:"((?:[^"\\]|\\["\\])+)"${blank})?\]${rest}`;
const entryLine = `^${blank}(${name})(?:${blank}=${blank}([^]*)|${rest})`;

const escapes: Record<string, string> = { "\\": "\\", '"': '"', n: "\n", t: "\t" };

/** The sections in the order of the text. A repeated header gives a further section. */
export function parseIni(text: string): IniSection[] {
  const isEmpty = RegExp(emptyLine, "u");
  const isHeader = RegExp(headerLine, "u");
  const isEntry = RegExp(entryLine, "u");
  const sections: IniSection[] = [];
  const lines = text.split("\n").entries();
  for (const [index, content] of lines) {
    const line = index + 1;
    if (content.includes("\0")) throw new DocumentError("holds a NUL character; save the text as UTF-8", line);
    if (/\r[^\r]/.test(content.trim())) throw new DocumentError("ends in a lone CR; use LF or CRLF", line);
    if (isEmpty.test(content)) continue;

    const [, header, subsection] = isHeader.exec(content) ?? [];
    if (header !== undefined) {
      sections.push({ name: header, subsection: subsection?.replace(/\\(.)/g, "$1"), entries: [], line });
      continue;
    }
    const [, key, raw] = isEntry.exec(content) ?? [];
    if (key === undefined) throw new DocumentError(expectation(content), line);
    const section = sections.at(-1);
    if (!section) throw new DocumentError("a key needs a [Section] header above it", line);
    section.entries.push({ key, value: raw === undefined ? undefined : readValue(raw, line, lines), line });
  }
  return sections;
}

function expectation(content: string): string {
  return content.trimStart().startsWith("[")
    ? 'expected [Section] or [Section "name"]'
    : "expected key = value, with a key of letters, digits and hyphens";
}

/** Takes further lines from `following` for as long as one ends in a backslash. */
function readValue(first: string, firstLine: number, following: Iterator<[number, string]>): string {
  let value = "";
  for (let raw = first, line = firstLine; ; line++) {
    const { text, continued } = readValueLine(raw.replaceAll("\r", ""), line);
    value += text;
    if (!continued) return value;
    const next = following.next();
    if (next.done) throw new DocumentError("the last line ends in a backslash", line);
    raw = next.value[1];
  }
}

function readValueLine(raw: string, line: number): { text: string; continued: boolean } {
  let text = "";
  let significant = 0;
  let quoted = false;
  let at = 0;
  for (; at < raw.length; at++) {
    const character = raw.charAt(at);
    if (!quoted && (character === ";" || character === "#")) break;
    if (character === '"') {
      quoted = !quoted;
    } else if (character === "\\") {
      const escaped = raw.charAt(++at);
      if (!quoted && escaped === "") return { text, continued: true };
      if (!(quoted ? escapes[escaped] : escaped === '"')) {
        throw new DocumentError("a backslash in a value must be doubled, and the value put in double quotes", line);
      }
      text += escapes[escaped];
    } else {
      text += character;
    }
    if (quoted || (character !== " " && character !== "\t")) significant = text.length;
  }
  if (quoted) throw new DocumentError("a double quote is not closed", line);
  // gcfg trims only spaces and tabs, so a pasted no-break space would become part of the value unseen.
  if (/^\s|[^\S \t][ \t]*$/.test(raw.slice(0, at).replace(/^[ \t]+/, ""))) {
    throw new DocumentError("a value starts or ends with an unusual space; remove it, or quote the value", line);
  }
  return { text: text.slice(0, significant), continued: false };
}

/** Text that `parseIni` and gcfg read back as these sections. */
export function formatIni(sections: readonly IniSection[]): string {
  return sections.map(formatSection).join("\n");
}

function formatSection({ name, subsection, entries }: IniSection): string {
  const header = subsection ? `[${name} "${subsection.replace(/["\\]/g, "\\$&")}"]` : `[${name}]`;
  const width = Math.max(0, ...entries.map(({ key }) => key.length));
  const lines = entries.map(({ key, value }) => (value === undefined ? key : `${key.padEnd(width)} = ${quote(value)}`));
  return [header, ...lines, ""].join("\n");
}

function quote(value: string): string {
  if (!/^$|^\s|\s$|[;#"\\\n\t]/.test(value)) return value;
  return `"${value.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n").replaceAll("\t", "\\t")}"`;
}
