import { structuredPatch } from "diff";
import { DocumentError } from "../../src/imports/document/tree.ts";
import { parseYaml, toYaml } from "../../src/imports/document/yaml.ts";
import { isFields } from "../../src/kube/json.ts";

const CHECKSUM = /^[0-9a-f]{64}$/;
const CONTEXT_LINES = 3;
/** The diff's running time grows with the square of this number. Texts with more edits are shown in full. */
const MAX_EDITS = 2_000;
/** A map or list that fits is written on one line. */
const WIDTH = 140;

/** Keys are sorted, because the API server orders them in its own way. */
function yamlLines(value: unknown, flowLevel = -1): string[] {
  return toYaml(value, { sortKeys: true, flowLevel }).trimEnd().split("\n");
}

function oneLine(value: unknown): string | undefined {
  const line = yamlLines(value, 0).join(" ");
  return typeof value !== "object" || line.length <= WIDTH ? line : undefined;
}

/** Formats a value with one line for each key or item. A nested value stays on that line if it fits. */
function entryLines(value: unknown): string[] {
  if (typeof value === "string") return value.replace(/\n$/, "").split("\n");
  if (Array.isArray(value)) {
    return value.flatMap((item) => {
      const line = oneLine(item);
      return line ? [`- ${line}`] : entryLines(item).map((text, index) => `${index === 0 ? "-" : " "} ${text}`);
    });
  }
  if (!isFields(value)) return yamlLines(value);
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  return keys.sort().flatMap((key) => {
    const line = oneLine(value[key]);
    return line ? [`${key}: ${line}`] : [`${key}:`, ...entryLines(value[key]).map((text) => `  ${text}`)];
  });
}

/** A value as `plan` shows it. */
export function linesOf(value: unknown): string[] {
  if (value === undefined) return [];
  if (typeof value === "string") return CHECKSUM.test(value) ? [`${value.slice(0, 8)}…`] : entryLines(value);
  const line = oneLine(value);
  return line ? [line] : entryLines(value);
}

/** Flags in the form `--name=value`, each name once, mean the same in any order. */
function isFlagList(value: unknown): value is string[] {
  if (!Array.isArray(value)) return false;
  const names = value.map((item) => /^--[^=]+/.exec(String(item))?.[0]);
  return !names.includes(undefined) && new Set(names).size === names.length;
}

function lineDiff(old: string[], fresh: string[], context = CONTEXT_LINES): string[] {
  const text = (lines: string[]): string => lines.map((line) => `${line}\n`).join("");
  const patch = structuredPatch("", "", text(old), text(fresh), "", "", { context, maxEditLength: MAX_EDITS });
  if (!patch) return [...old.map((line) => `- ${line}`), ...fresh.map((line) => `+ ${line}`)];
  return patch.hunks.flatMap(({ lines }, index) => [
    ...(index > 0 && context > 0 ? ["  …"] : []),
    ...lines.map((line) => `${line.charAt(0)} ${line.slice(1)}`),
  ]);
}

/** Parses a string that holds a YAML or JSON map. Undefined for any other value. */
function settingsIn(value: unknown): object | undefined {
  try {
    const settings = typeof value === "string" ? parseYaml(value) : undefined;
    return isFields(settings) ? settings : undefined;
  } catch (error) {
    if (error instanceof DocumentError) return undefined;
    throw error;
  }
}

/** The lines of a diff, which start with `+`, `-` or, for context, a space. Empty if only the formatting differs. */
export function diffOf(before: unknown, after: unknown): string[] {
  if (isFlagList(before) && isFlagList(after)) return lineDiff(before.toSorted(), after.toSorted(), 0);
  const asWritten = lineDiff(entryLines(before), entryLines(after));
  const old = settingsIn(before);
  const fresh = settingsIn(after);
  if (!old || !fresh) return asWritten;
  // Another installer may order, indent and quote a configuration differently, which would hide the real changes.
  const byMeaning = lineDiff(yamlLines(old), yamlLines(fresh));
  const edits = (lines: string[]): number => lines.filter((line) => !line.startsWith(" ")).length;
  return edits(byMeaning) < edits(asWritten) ? byMeaning : asWritten;
}
