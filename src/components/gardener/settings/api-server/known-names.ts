import { nearestName, type FieldPath } from "../../../../imports/index.ts";
import { has, versionsWith, type GardenerVersion, type Trait } from "../versions.ts";
import type { GardenerInput } from "../model.ts";

/** The feature gates or admission plugins of one program. Any other name stops it at its start. */
export interface KnownNames {
  /** Such as "feature gate of the scheduler". */
  what: string;
  always: readonly string[];
  sometimes?: Readonly<Record<string, Trait>>;
  /** Known in 2022, and gone since. */
  dropped?: readonly string[];
}

/** Whether the name is passed on to the program. Reports why it is not, or is only because the user allows it. */
export function admitName(
  name: string,
  { what, always, sometimes = {}, dropped = [] }: KnownNames,
  { path, version, input: { findings, allow } }: { path: FieldPath; version: GardenerVersion; input: GardenerInput },
): boolean {
  const trait = Object.hasOwn(sometimes, name) ? sometimes[name] : undefined;
  if (always.includes(name) || (trait && has(version, trait))) return true;
  if (dropped.includes(name)) {
    findings.warn(path, `is ignored: Gardener has dropped ${name}`);
  } else if (trait) {
    findings.error(path, `${name} exists only in ${versionsWith(trait)}; remove it`);
  } else if (allow.unknownFields) {
    findings.warn(path, `is no known ${what}, and is passed on as it is`);
    return true;
  } else {
    const nearest = nearestName(name, [...always, ...Object.keys(sometimes)]);
    const remedy = nearest ? `did you mean ${nearest}?` : "remove it, or pass --allow-unknown-fields";
    findings.error(path, `is no known ${what}; ${remedy}`);
  }
  return false;
}
