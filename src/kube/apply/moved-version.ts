// The server records our fields under the API version of our last apply. If a later version has them elsewhere, an apply
// in that version removes nothing that we have dropped.
import { isFields } from "../json.ts";
import type { FieldSet, Live } from "../objects.ts";
import { isAtomic, union } from "./field-sets.ts";
import { isOurs, otherEntries, ourEntry } from "./managers.ts";

const NOT_CONTENT = ["apiVersion", "kind", "metadata", "status"];

/** All of a value. A list counts as a whole. */
function allOf(value: unknown): FieldSet {
  const entries = isFields(value) ? Object.entries(value) : [];
  return Object.fromEntries(entries.map(([name, inner]) => [`f:${name}`, allOf(inner)]));
}

/** Where a map has lost some of our fields, they are taken to have become those of its fields that nobody manages. */
function converted(ours: FieldSet, theirs: FieldSet, value: unknown, spared: readonly string[] = []): FieldSet {
  if (isAtomic(ours) || !isFields(value)) return ours;
  const hasMoved = Object.keys(ours).some((step) => step.startsWith("f:") && !(step.slice(2) in value));
  const fields = Object.entries(value).flatMap(([name, inner]): [string, FieldSet][] => {
    const step = `f:${name}`;
    if (spared.includes(name)) return ours[step] ? [[step, ours[step]]] : [];
    if (ours[step]) return [[step, converted(ours[step], theirs[step] ?? {}, inner)]];
    return hasMoved && !theirs[step] ? [[step, allOf(inner)]] : [];
  });
  return Object.fromEntries(fields);
}

/** The object with our fields recorded under the version in which it was read. It is `live` itself if they already are. */
export function withOurFieldsConverted(live: Live): Live {
  const entry = ourEntry(live);
  if (!entry?.apiVersion || entry.apiVersion === live.apiVersion) return live;
  const theirs = otherEntries(live).reduce<FieldSet>((all, other) => union(all, other.fieldsV1 ?? {}), {});
  const fieldsV1 = converted(entry.fieldsV1 ?? {}, theirs, live, NOT_CONTENT);
  const managedFields = live.metadata.managedFields?.map((one) =>
    isOurs(one) ? { ...one, apiVersion: live.apiVersion, fieldsV1 } : one,
  );
  return { ...live, metadata: { ...live.metadata, managedFields } };
}
