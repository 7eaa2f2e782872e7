import { createHash } from "node:crypto";

export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function valueAt(value: unknown, path: readonly string[]): unknown {
  return path.reduce((at, step) => (isFields(at) ? at[step] : undefined), value);
}

/** A copy with the value at `path` replaced; undefined removes it. */
export function withValueAt<T extends object>(value: T, [step, ...rest]: readonly string[], replacement: unknown): T {
  if (step === undefined) return value;
  const { [step]: inner, ...others } = value as Fields;
  if (rest.length === 0) return (replacement === undefined ? others : { ...others, [step]: replacement }) as T;
  if (!isFields(inner) && replacement === undefined) return value;
  return { ...others, [step]: withValueAt(isFields(inner) ? inner : {}, rest, replacement) } as T;
}

/** The same text for the same data, whatever the order of its keys. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_, inner: unknown) =>
    isFields(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1))) : inner,
  );
}

export function digestOf(value: unknown): string {
  return createHash("sha256").update(canonicalJson(value)).digest("hex").slice(0, 32);
}
