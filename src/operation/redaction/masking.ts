import type { FieldChange } from "../../kube/apply/diff.ts";
import { isFields, valueAt, withValueAt } from "../../kube/json.ts";
import type { KubeObject } from "../../kube/objects.ts";
import type { Desired } from "../plan.ts";
import { MASK } from "./redactor.ts";

const DATA = new Set<unknown>(["data", "binaryData", "stringData"]);
/** kubectl keeps a whole copy of the object there, values included. */
const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

function isSensitive({ object, sensitive }: Desired): boolean {
  return object.kind === "Secret" || sensitive === true;
}

function masked(value: unknown): unknown {
  return isFields(value) ? Object.fromEntries(Object.keys(value).map((key) => [key, MASK])) : MASK;
}

/** Applies `redact` to every text within, for secret values that the imports put into flags, variables or configs. */
export function redacted(value: unknown, redact: (text: string) => string): unknown {
  if (typeof value === "string") return redact(value);
  if (Array.isArray(value)) return value.map((item) => redacted(item, redact));
  return isFields(value) ? Object.fromEntries(Object.entries(value).map(([k, v]) => [k, redacted(v, redact)])) : value;
}

/** Masks what the secret fields hold of a value that stands at `path`. */
function withoutSecretFields({ secretFields = [] }: Desired, path: FieldChange["path"], value: unknown): unknown {
  const overlapping = secretFields.filter((field) => field.every((step, index) => (path[index] ?? step) === step));
  return overlapping.reduce((rest, field) => {
    const below = field.slice(path.length);
    if (below.length === 0) return masked(rest);
    const held = valueAt(rest, below);
    return held === undefined ? rest : withValueAt(rest as object, below, masked(held));
  }, value);
}

/** The object with its keys, but none of its secret values. */
export function maskObject(desired: Desired, redact: (text: string) => string): KubeObject {
  const parts = Object.entries(desired.object).map(([key, value]: [string, unknown]) => {
    if (value === undefined || ["apiVersion", "kind", "metadata"].includes(key)) return [key, value];
    return [
      key,
      isSensitive(desired) && DATA.has(key)
        ? masked(value)
        : redacted(withoutSecretFields(desired, [key], value), redact),
    ];
  });
  return Object.fromEntries(parts) as KubeObject;
}

/** Masks the value of each container variable within what stands at `path`. */
function withoutVariables(path: FieldChange["path"], value: unknown): unknown {
  if (path.at(-3) === "env" && path.at(-1) === "value") return MASK;
  if (Array.isArray(value)) return value.map((item, index) => withoutVariables([...path, index], item));
  if (!isFields(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [key, withoutVariables([...path, key], inner)]),
  );
}

export function maskField(desired: Desired, field: FieldChange, redact: (text: string) => string): FieldChange {
  const secret = (isSensitive(desired) && DATA.has(field.path[0])) || field.path.includes(LAST_APPLIED);
  const show = (value: unknown): unknown =>
    secret ? masked(value) : redacted(withoutSecretFields(desired, field.path, value), redact);
  // The imports no longer name a former value. It counts as secret unless the one that replaces it is none.
  const isPlain = typeof field.after === "string" && show(field.after) === field.after;
  return {
    path: field.path,
    ...("before" in field && { before: show(isPlain ? field.before : withoutVariables(field.path, field.before)) }),
    ...("after" in field && { after: show(field.after) }),
  };
}
