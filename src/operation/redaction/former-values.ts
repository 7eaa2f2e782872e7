// The imports no longer name a value that a run replaces or removes, so only its place can tell whether it was secret.
import type { FieldChange } from "../../kube/apply/diff.ts";
import { isFields } from "../../kube/json.ts";
import { assignedIn, isPlainAnnotation } from "./live-objects.ts";
import { MASK } from "./redactor.ts";

type Path = FieldChange["path"];

/** A flag whose value follows as the next word. */
const SECRET_FLAG = /^--?[\w-]*(password|passwd|token|secret|credentials?|key)$/i;

/** What stands in one field after the change, in any item of a list. */
interface Successors {
  lines: Set<string>;
  /** Of each masked line, what comes before the mask. */
  secretAfter: Set<string>;
}

/** The same for all items of a list, since they may have moved. */
function fieldOf(path: Path): string {
  return JSON.stringify(path.filter((step) => typeof step !== "number"));
}

/** `previous` is the item before it in a list. */
function mapTexts(value: unknown, path: Path, show: (text: string, path: Path, previous?: unknown) => string): unknown {
  const visit = (inner: unknown, at: Path, previous?: unknown): unknown => {
    if (typeof inner === "string") return show(inner, at, previous);
    if (Array.isArray(inner)) return inner.map((item, index) => visit(item, [...at, index], inner[index - 1]));
    if (!isFields(inner)) return inner;
    return Object.fromEntries(Object.entries(inner).map(([key, item]) => [key, visit(item, [...at, key])]));
  };
  return visit(value, path);
}

function successorsOf({ path, after }: FieldChange): Map<string, Successors> {
  const fields = new Map<string, Successors>();
  mapTexts(after, path, (text, at) => {
    const field = fields.get(fieldOf(at)) ?? { lines: new Set(), secretAfter: new Set() };
    fields.set(fieldOf(at), field);
    for (const line of text.split("\n")) {
      field.lines.add(line);
      if (line.includes(MASK)) field.secretAfter.add(line.slice(0, line.indexOf(MASK)));
    }
    return text;
  });
  return fields;
}

/** Fields that take any text, and so may have taken it from a source. */
function isFreeText(path: Path): boolean {
  const isAnnotation = path.at(-2) === "annotations" && !isPlainAnnotation(String(path.at(-1)));
  return isAnnotation || path[0] === "data" || path[0] === "binaryData";
}

function formerLine(line: string, successors: Successors | undefined): string {
  if (successors?.lines.has(line)) return line;
  const start = [...(successors?.secretAfter ?? [])].find((text) => line.startsWith(text));
  if (start !== undefined) return start + MASK;
  return assignedIn(line).reduce((rest, secret) => rest.replaceAll(secret, MASK), line);
}

/**
 * `before` as it may be shown. Both sides come with every known secret masked. A former value counts as secret if a
 * secret takes its place, if it is free text that goes, or if it is assigned to a name such as `password`.
 */
export function formerValue(change: FieldChange): unknown {
  const fields = successorsOf(change);
  const isReplacedByPlainText = typeof change.after === "string" && !change.after.includes(MASK);
  return mapTexts(change.before, change.path, (text, path, previous) => {
    const successors = fields.get(fieldOf(path));
    const isVariable = path.at(-3) === "env" && path.at(-1) === "value";
    if (isVariable && !isReplacedByPlainText) return MASK;
    if (!successors && isFreeText(path)) return MASK;
    if (typeof previous === "string" && SECRET_FLAG.test(previous) && !text.startsWith("--")) return MASK;
    const lines = text.split("\n").map((line) => formerLine(line, successors));
    return lines.every((line) => line === MASK) ? MASK : lines.join("\n");
  });
}
