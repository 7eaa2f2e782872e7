// Gardener checks a CloudProfile against its NamespacedCloudProfiles, and each of those against the CloudProfile.
import { CORE_VERSION, gardenerKindOf } from "../../gardener-api/index.ts";
import { valueAt, type Findings } from "../../imports/index.ts";
import { refKey, refOf, withoutDroppedFields, withValueAt } from "../../kube/index.ts";
import type { ClusterReader, KubeObject, Live, ObjectRef } from "../../kube/index.ts";
import type { Content } from "./settings.ts";

const VERSIONS = ["spec", "kubernetes", "versions"];
const IMAGES = ["spec", "machineImages"];

export interface Profiles {
  contents: readonly Content[];
  existing: ReadonlyMap<string, Live>;
}

function listAt(value: unknown, path: readonly string[]): unknown[] {
  return [valueAt(value, path) ?? []].flat();
}

// An entry is named as Gardener's objections name it.
const versionName = (version: unknown): string => `version "${valueAt(version, ["version"])}"`;
const imageName = (image: unknown): string => `MachineImage "${valueAt(image, ["name"])}"`;
const imageVersionName = (image: unknown, version: unknown): string =>
  `version '${valueAt(image, ["name"])}/${valueAt(version, ["version"])}'`;

function entriesOf(profile: KubeObject | undefined): string[] {
  return [
    ...listAt(profile, VERSIONS).map(versionName),
    ...listAt(profile, IMAGES).flatMap((image) => [
      imageName(image),
      ...listAt(image, ["versions"]).map((version) => imageVersionName(image, version)),
    ]),
  ];
}

/** Undefined unless the object is a NamespacedCloudProfile. */
export function parentOf(object: KubeObject): ObjectRef | undefined {
  if (gardenerKindOf(object) !== "NamespacedCloudProfile") return undefined;
  return { apiVersion: CORE_VERSION, kind: "CloudProfile", name: String(valueAt(object, ["spec", "parent", "name"])) };
}

function listedAs({ contents }: Profiles, ref: ObjectRef): KubeObject | undefined {
  return contents.find(({ object }) => refKey(refOf(object)) === refKey(ref))?.object;
}

/** The entries that the object has after the run, or undefined if the imports do not list it. */
function entriesAfter(profiles: Profiles, ref: ObjectRef): string[] | undefined {
  const desired = listedAs(profiles, ref);
  const live = profiles.existing.get(refKey(ref));
  return desired && [...entriesOf(desired), ...entriesOf(live && withoutDroppedFields(live, desired, live))];
}

/** A dry run cannot find these faults if the run also writes the CloudProfile. */
export function checkOverrides(profiles: Profiles, findings: Findings): void {
  for (const { object, path } of profiles.contents) {
    const parent = parentOf(object);
    const offered = parent && entriesAfter(profiles, parent);
    if (!parent || !offered) continue;
    for (const [index, version] of listAt(object, VERSIONS).entries()) {
      if (offered.includes(versionName(version))) continue;
      const fault = `overrides ${versionName(version)}, which CloudProfile/${parent.name} does not have`;
      findings.error([...path, ...VERSIONS, index], `${fault}. Add the version there, or remove it here`);
    }
  }
}

/** A dry run cannot find a wrong parent if the profile's namespace does not exist yet. */
export async function checkParents(profiles: Profiles, garden: ClusterReader, findings: Findings): Promise<void> {
  for (const { object, path } of profiles.contents) {
    const parent = parentOf(object);
    if (!parent || garden.isEmpty || listedAs(profiles, parent) || (await garden.get(parent))) continue;
    findings.error([...path, "spec", "parent"], "names no CloudProfile of the imports or of the garden");
  }
}

/** A live NamespacedCloudProfile that must give up entries before its CloudProfile can change. */
export interface Blocker {
  profile: Live;
  parent: ObjectRef;
  entries: string[];
}

export function blockersOf(profiles: Profiles, applied: readonly Live[]): Blocker[] {
  const all = new Map([...applied, ...profiles.existing.values()].map((live) => [refKey(refOf(live)), live]));
  return [...all.values()].flatMap((profile) => {
    const parent = parentOf(profile);
    const after = parent && entriesAfter(profiles, parent);
    if (!parent || !after) return [];
    const before = entriesOf(profiles.existing.get(refKey(parent)));
    const kept = entriesAfter(profiles, refOf(profile)) ?? [];
    const entries = entriesOf(profile).filter(
      (entry) => !kept.includes(entry) && before.includes(entry) !== after.includes(entry),
    );
    return entries.length > 0 ? { profile, parent, entries } : [];
  });
}

/** Whether this objection to a CloudProfile ends once the blocker has given up its entries. */
export function isRemovedBy({ profile: { metadata }, entries }: Blocker, objection: string): boolean {
  const isNamed = ["'", '"'].some((quote) =>
    objection.includes(quote + `${metadata.namespace}/${metadata.name}` + quote),
  );
  return isNamed && objection.includes("by NamespacedCloudProfile") && entries.some((one) => objection.includes(one));
}

/** The profile with only the entries that it already has. The others may need the CloudProfile's change. */
export function withoutNewEntries(profile: KubeObject, live: Live): KubeObject {
  const held = entriesOf(live);
  const versions = listAt(profile, VERSIONS).filter((version) => held.includes(versionName(version)));
  const images = listAt(profile, IMAGES).flatMap((image) => {
    const given = listAt(image, ["versions"]);
    const kept = given.filter((version) => held.includes(imageVersionName(image, version)));
    if (kept.length > 0) return withValueAt(image as object, ["versions"], kept);
    return given.length === 0 && held.includes(imageName(image)) ? image : [];
  });
  const withVersions = withValueAt(profile, VERSIONS, versions.length > 0 ? versions : undefined);
  return withValueAt(withVersions, IMAGES, images.length > 0 ? images : undefined);
}
