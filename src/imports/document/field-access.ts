import type { FieldPath } from "../findings.ts";

type Container = Record<string | number, unknown>;

const isContainer = (value: unknown): value is Container => typeof value === "object" && value !== null;

export function valueAt(root: unknown, path: FieldPath): unknown {
  return path.reduce(
    (value, step) => (isContainer(value) && Object.hasOwn(value, step) ? value[step] : undefined),
    root,
  );
}

/** Sets a field, or removes it for `undefined`. Does nothing where its parent is no map. */
export function setValueAt(root: unknown, path: FieldPath, value: unknown): void {
  const owner = valueAt(root, path.slice(0, -1));
  const name = path.at(-1);
  if (!isContainer(owner) || typeof name !== "string") return;
  if (value === undefined) delete owner[name];
  else owner[name] = value;
}

/** Returns a function that says whether a path is one of `fields`, is inside one of them, or contains one of them. */
export function overlapping(fields: readonly FieldPath[]): (path: FieldPath) => boolean {
  const stepsTo = (path: FieldPath): string[] => path.map((_, index) => JSON.stringify(path.slice(0, index + 1)));
  const own = new Set(fields.map((path) => JSON.stringify(path)));
  const above = new Set(fields.flatMap(stepsTo));
  return (path) => above.has(JSON.stringify(path)) || stepsTo(path).some((step) => own.has(step));
}
