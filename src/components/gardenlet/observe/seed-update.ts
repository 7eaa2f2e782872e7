// Gardener's rules for a change of a Seed. A gardenlet whose Seed the garden refuses crashes in a loop. The dry run
// finds these too, but it needs the right to write, and proves nothing while an earlier part has changes to make.
import { isDeepStrictEqual } from "node:util";
import type { SeedSpec } from "../../../../schemas/gardenlet/types.ts";
import { valueAt, type FieldPath } from "../../../imports/index.ts";
import { describeRef, refOf } from "../../../kube/index.ts";
import type { Settings } from "../settings/index.ts";
import { SPEC } from "../settings/seed.ts";
import { gardenOf, type Context, type Installation } from "./installation.ts";
import { hasNameIn, shootsOn, type SeedShoot } from "./seed-shoots.ts";

interface Objection {
  /** Starts at the spec. */
  path: FieldPath;
  message: string;
  /** Set if the change is refused only while the Seed has such a Shoot. */
  whileUsedBy?(shoot: SeedShoot): boolean;
}

/** The fields that cannot change once they have a value. */
const FIXED = ["networks.pods", "networks.services", "networks.nodes", "networks.ipFamilies", "ingress.domain"];
const DEFAULTS: Record<string, unknown> = { "networks.ipFamilies": ["IPv4"] };

function fixedFields(live: SeedSpec, desired: SeedSpec): Objection[] {
  const valueOf = (spec: SeedSpec, field: string): unknown => {
    const value = valueAt(spec, field.split("."));
    return (isDeepStrictEqual(value, []) ? undefined : value) ?? DEFAULTS[field];
  };
  const fields = [
    ...FIXED.filter((field) => valueOf(live, field) !== undefined),
    ...(live.backup && desired.backup ? ["backup.provider", "backup.region"] : []),
  ];
  return fields
    .filter((field) => !isDeepStrictEqual(valueOf(live, field), valueOf(desired, field)))
    .map((field) => ({
      path: field.split("."),
      message: `must stay ${String(valueOf(live, field) ?? "unset")}, because Gardener does not let it change on an existing Seed`,
    }));
}

function removals(live: SeedSpec, desired: SeedSpec): Objection[] {
  const objections: Objection[] = [];
  if (live.backup && !desired.backup) {
    objections.push({
      path: ["backup"],
      message: "is required, because Gardener does not let a Seed give up its backups",
    });
  }
  for (const zone of (live.provider.zones ?? []).filter((one) => !desired.provider.zones?.includes(one))) {
    objections.push({ path: ["provider", "zones"], message: `must keep ${zone}`, whileUsedBy: () => true });
  }
  const internal = live.dns.internal?.domain;
  if (internal !== undefined && internal !== desired.dns.internal?.domain) {
    objections.push({ path: ["dns", "internal", "domain"], message: `must stay ${internal}`, whileUsedBy: () => true });
  }
  // Without a list in its configuration, the gardenlet keeps that of the Seed.
  const { defaults = live.dns.defaults ?? [] } = desired.dns;
  const dropped = (live.dns.defaults ?? []).filter(({ domain }) => !defaults.some((one) => one.domain === domain));
  const path = ["dns", "defaults"];
  if (dropped.length > 0 && defaults.length === 0) {
    return [
      ...objections,
      { path, message: "must not be empty, because Gardener does not let a Seed drop its last default domain" },
    ];
  }
  for (const { domain } of dropped) {
    objections.push({ path, message: `must keep ${domain}`, whileUsedBy: (shoot) => hasNameIn(shoot, domain) });
  }
  return objections;
}

/** Reports each change of the Seed that the garden would refuse. */
export async function checkSeedUpdate(
  { seed: name, imports }: Settings,
  context: Context,
  { seed }: Installation,
): Promise<void> {
  if (!seed?.spec || seed.metadata.deletionTimestamp) return;
  const live = seed.spec as SeedSpec;
  const desired = imports.componentConfiguration.seedConfig.spec;
  const objections = [...fixedFields(live, desired), ...removals(live, desired)];
  const shoots = objections.some(({ whileUsedBy }) => whileUsedBy) ? await shootsOn(gardenOf(context), name) : [];
  for (const { path, message, whileUsedBy } of objections) {
    const user = whileUsedBy && shoots.find(whileUsedBy);
    if (whileUsedBy && !user) continue;
    const condition = user ? ` while the Seed has Shoots such as ${describeRef(refOf(user))}` : "";
    context.findings.error([...SPEC, ...path], message + condition);
  }
}
