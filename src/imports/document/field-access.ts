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

/** Whether one field lies within the other, or they are the same. */
export function overlap(one: FieldPath, other: FieldPath): boolean {
  return one.length > 0 && other.length > 0 && one.slice(0, other.length).every((step, index) => step === other[index]);
}
