import { DocumentError } from "../document/tree.ts";
import type { IniEntry, IniSection } from "./syntax.ts";

/** `repeated` takes one value for each line; `commas` takes all of them from one line. */
export type ValueType = "text" | "flag" | "number" | "repeated" | "commas";
export type Value = string | boolean | number | string[];
export type Values = Record<string, Value>;
export type Warn = (message: string, line?: number) => void;

/** Names of sections and keys ignore letter case. Subsections do not. */
export function sameName(one: string, other: string): boolean {
  return one.toLowerCase() === other.toLowerCase();
}

/** Whether this is `[name]`, without a subsection. */
export function isPlainSection(section: IniSection, name: string): boolean {
  return sameName(section.name, name) && section.subsection === undefined;
}

/** Joins the sections that share a header into the first of them, as gcfg does. */
export function mergeSections(sections: readonly IniSection[]): IniSection[] {
  const merged = new Map<string, IniSection>();
  for (const section of sections) {
    const header = `${section.name.toLowerCase()} ${section.subsection ?? ""}`;
    const first = merged.get(header);
    if (first) first.entries.push(...section.entries);
    else merged.set(header, { ...section, entries: [...section.entries] });
  }
  return [...merged.values()];
}

/**
 * Reads the known keys of a section, spelled as in `types`. If a key is repeated, the last value wins. Unknown keys get
 * a warning.
 */
export function readValues(
  section: IniSection | undefined,
  types: Readonly<Record<string, ValueType>>,
  warn: Warn,
): Values {
  const values: Values = {};
  for (const entry of section?.entries ?? []) {
    const [key, type] = Object.entries(types).find(([known]) => sameName(known, entry.key)) ?? [];
    if (key === undefined || type === undefined) warn("this key is not supported here and is dropped", entry.line);
    else values[key] = readValue({ ...entry, key }, type, values[key]);
  }
  return values;
}

function readValue({ key, value, line }: IniEntry, type: ValueType, earlier: Value | undefined): Value {
  if (type === "repeated") return value === undefined ? [] : [...(Array.isArray(earlier) ? earlier : []), value];
  if (type === "flag") return value === undefined || parseFlag(key, value, line);
  if (value === undefined) throw new DocumentError(`${key} needs a value`, line);
  if (type === "number") return value === "" ? 0 : parseNumber(key, value, line);
  return type === "commas" ? value.split(",").flatMap((item) => item.trim() || []) : value;
}

export function parseFlag(key: string, text: string, line: number | undefined): boolean {
  if (/^(true|yes|on|1)$/i.test(text)) return true;
  if (/^(false|no|off|0)$/i.test(text)) return false;
  throw new DocumentError(`${key} must be true or false`, line);
}

export function parseNumber(key: string, text: string, line: number | undefined): number {
  if (/^(\+?\d+|0x[\da-f]+)$/i.test(text.trim()) && Number(text) < 2 ** 31) return Number(text);
  throw new DocumentError(`${key} must be a whole number from 0 to ${2 ** 31 - 1}`, line);
}
