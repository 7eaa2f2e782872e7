// As much of server-side apply as the engine relies on. Every list is owned whole.
import { isDeepStrictEqual } from "node:util";

const UNOWNED = ["apiVersion", "kind", "status"];
const OWNED_METADATA = ["labels", "annotations", "ownerReferences", "finalizers"];

const isMap = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const isBranch = (value) => isMap(value) && Object.keys(value).length > 0;

/** RFC 7386. */
export function mergePatch(target, patch) {
  if (!isMap(patch)) return patch;
  const result = isMap(target) ? { ...target } : {};
  for (const key in patch) {
    if (patch[key] === null || patch[key] === undefined) delete result[key];
    else result[key] = mergePatch(result[key], patch[key]);
  }
  return result;
}

function ownable(object) {
  const fields = { metadata: {} };
  for (const key in object) if (key !== "metadata" && !UNOWNED.includes(key)) fields[key] = object[key];
  for (const key of OWNED_METADATA) if (object?.metadata[key]) fields.metadata[key] = object.metadata[key];
  if (!isBranch(fields.metadata)) delete fields.metadata;
  return fields;
}

/** The fields that `after` has, and that `before` lacks or has with another value. */
function changedFields(before, after) {
  const set = {};
  for (const key in after) {
    if (before?.[key] === after[key]) continue;
    if (isBranch(after[key])) {
      const inner = changedFields(before?.[key], after[key]);
      if (isBranch(inner)) set[`f:${key}`] = inner;
    } else if (!isDeepStrictEqual(before?.[key], after[key])) set[`f:${key}`] = {};
  }
  return set;
}

function without(set, other) {
  const rest = {};
  for (const step in set) {
    const inner = other[step] && without(set[step], other[step]);
    if (!inner) rest[step] = set[step];
    else if (isBranch(inner)) rest[step] = inner;
  }
  return rest;
}

function dropFields(object, set) {
  const rest = { ...object };
  for (const step in set) {
    const key = step.slice(2);
    if (isBranch(set[step]) && isMap(rest[key])) rest[key] = dropFields(rest[key], set[step]);
    if (!isBranch(set[step]) || !isBranch(rest[key])) delete rest[key];
  }
  return rest;
}

/** `after`, where the writer owns what `own` makes of its former fields, and the others lose what has changed. */
function withEntries(before, after, writer, own) {
  const changed = changedFields(ownable(before), ownable(after));
  const lost = mergePatch(changed, changedFields(ownable(after), ownable(before)));
  const entries = after.metadata.managedFields ?? before?.metadata.managedFields ?? [];
  const former = entries.find((entry) => isEntryOf(entry, writer));
  const managedFields = [
    ...entries.filter((entry) => entry !== former).map((one) => ({ ...one, fieldsV1: without(one.fieldsV1, lost) })),
    { ...writer, fieldsType: "FieldsV1", fieldsV1: own(without(former?.fieldsV1 ?? {}, lost), changed) },
  ].filter(({ fieldsV1 }) => isBranch(fieldsV1));
  return { ...after, metadata: { ...after.metadata, managedFields } };
}

function isEntryOf(entry, { manager, operation }) {
  return entry.manager === manager && entry.operation === operation;
}

/** The object after a create, an update or a patch. */
export function updated(live, next, { manager, time }) {
  return withEntries(live, next, { manager, operation: "Update", apiVersion: next.apiVersion, time }, mergePatch);
}

/** The object after a forced apply. A field goes once no manager has it any more. */
export function applied(live, sent, { manager, time }) {
  const writer = { manager, operation: "Apply", apiVersion: sent.apiVersion, time };
  const fields = changedFields({}, ownable(sent));
  const entries = live?.metadata.managedFields ?? [];
  const dropped = entries
    .filter((entry) => !isEntryOf(entry, writer))
    .map(({ fieldsV1 }) => fieldsV1)
    .reduce(without, without(entries.find((entry) => isEntryOf(entry, writer))?.fieldsV1 ?? {}, fields));
  return withEntries(live, mergePatch(dropFields(live, dropped), sent), writer, () => fields);
}
