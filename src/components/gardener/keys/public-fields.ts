// Everything in earlier exports is masked, except these few records. The messages of a recovery must be able to name
// the landscape, the store, the snapshot and the version.
import { withValueAt } from "../../../kube/index.ts";

const VERSIONS = ["version", "ran"];

const IN_GARDEN = [
  ...[...VERSIONS, "backup", "restores", "restoring", "lastRestore"].map((name) => ["etcd", name]),
  ...VERSIONS.map((name) => ["kubernetes", name]),
];

export const PUBLIC_IN_EXPORTS = [["gardenerIdentity"], ...IN_GARDEN.map((path) => ["virtualGardenKeys", ...path])];

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return value === "" ? [] : [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

/** The values to mask, for open exports that do not come through the imports. */
export function secretsIn(exports: object): string[] {
  return textsIn(PUBLIC_IN_EXPORTS.reduce((rest, path) => withValueAt(rest, path, undefined), exports));
}
