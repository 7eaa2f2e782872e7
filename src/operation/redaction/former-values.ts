// When a run replaces or removes a value, the imports no longer contain it. Only its position can show whether it was
// secret.
import type { FieldChange } from "../../kube/apply/diff.ts";
import { isFields } from "../../kube/json.ts";
import { assignedIn, isPlainAnnotation } from "./live-objects.ts";
import { MASK } from "./redactor.ts";

type Path = FieldChange["path"];

/** A flag whose value follows as the next word. */
const SECRET_FLAG = /^--?[\w-]*(password|passwd|token|secret|credentials?|key)$/i;

/** What one field holds after the change, over all items of a list. */
interface Successors {
  lines: Set<string>;
  /** For each masked line, the text before the mask. */
  secretAfter: Set<string>;
}

/** A key for the field that is the same for all items of a list, because items may have moved. */
function fieldOf(path: Path): string {
  return JSON.stringify(path.filter((step) => typeof step !== "number"));
}

/** Applies `show` to every text in the value. `previous` is the item before the text, if the text is in a list. */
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

/** Whether the field takes any text, which may then have come from `fromEnv` or `fromFile`. */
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
 * The `before` value as it may be shown. Known secrets are already masked on both sides. An old value also counts as
 * secret if a secret replaces it, if it is free text that is removed, or if it is assigned to a name such as
 * `password`.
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
