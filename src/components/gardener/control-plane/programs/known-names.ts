import { has, versionsWith, type GardenerVersion, type Trait } from "../../../../gardener-api/index.ts";
import { nearestName, type FieldPath } from "../../../../imports/index.ts";
import type { GardenerInput } from "../model.ts";

/** The feature gates or admission plugins of one program. The program does not start with any other name. */
export interface KnownNames {
  /** Such as "feature gate of the scheduler". */
  what: string;
  always: readonly string[];
  sometimes?: Readonly<Record<string, Trait>>;
  /** Known in 2022, and gone since. */
  dropped?: readonly string[];
}

/** Whether the name is passed on to the program. Reports each name that this version does not know. */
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

/** The feature gates that every program has. */
export const COMMON_FEATURE_GATES = ["AllAlpha", "AllBeta"];

/** Leaves only the feature gates in `config` that the program knows. `path` is the path of `config`. */
export function filterFeatureGates(
  config: { featureGates?: Record<string, boolean> },
  known: KnownNames,
  { path: configPath, version, input }: { path: FieldPath; version: GardenerVersion; input: GardenerInput },
): void {
  const gates = Object.entries(config.featureGates ?? {}).filter(([name]) => {
    const path = [...configPath, "featureGates", name];
    if (/^[A-Za-z0-9]+$/.test(name)) return admitName(name, known, { path, version, input });
    input.findings.error(path, "must be one gate's name, in letters and digits");
    return false;
  });
  config.featureGates = gates.length > 0 ? Object.fromEntries(gates) : undefined;
}
