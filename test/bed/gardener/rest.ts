import { isDeepStrictEqual } from "node:util";
import { sameKey } from "./encryption.ts";
import { idOf } from "./store.ts";

export function failure(code, reason, message) {
  return Object.assign(new Error(message), {
    status: { apiVersion: "v1", kind: "Status", status: "Failure", code, reason, message },
  });
}

function merge(target, patch) {
  if (patch === null || typeof patch !== "object" || Array.isArray(patch)) return patch;
  const fields = Object.entries(patch).map(([name, value]) => [name, merge(target?.[name], value)]);
  return Object.fromEntries(
    Object.entries({ ...target, ...Object.fromEntries(fields) }).filter(([, value]) => value !== null),
  );
}

function selects(selector, labels = {}) {
  return selector
    .split(",")
    .filter(Boolean)
    .every((term) => {
      const [, negated, name, operator, value] = term.match(/^(!?)([\w./-]+)(?:(!=|==?)([\w.-]*))?$/) ?? [];
      if (!name) throw failure(400, "BadRequest", `the stand-in API server cannot read the selector "${term}"`);
      return operator ? (labels[name] === value) === (operator !== "!=") : name in labels === !negated;
    });
}

function hasFields(selector, object) {
  const [path, value] = selector.split("=");
  return !selector || path.split(".").reduce((inner, step) => inner?.[step], object) === value;
}

/** An object's fields in the format of `managedFields`. Every list is owned as a whole. */
function fieldsOf(value) {
  if (value?.constructor !== Object) return {};
  return Object.fromEntries(Object.entries(value).map(([name, inner]) => [`f:${name}`, fieldsOf(inner)]));
}

/**
 * There is only one field manager, so its object replaces everything except the status and the server's own metadata.
 */
function applied({ apiVersion, kind, metadata, ...rest }, manager, live) {
  const { name, namespace, resourceVersion, ...own } = metadata;
  const managedFields = [{ manager, operation: "Apply", apiVersion, fieldsV1: fieldsOf({ ...rest, metadata: own }) }];
  const { finalizers, deletionTimestamp } = live?.metadata ?? {};
  const kept = JSON.parse(JSON.stringify({ status: live?.status, metadata: { finalizers, deletionTimestamp } }));
  return { apiVersion, kind, ...rest, ...kept, metadata: { ...metadata, ...kept.metadata, managedFields } };
}

/** The verbs on one kind, for an API server that holds `keys`. */
export function verbsFor(store, { apiVersion, kind, resource }, keys) {
  const entries = store.entries(resource);
  const present = (object) => ({ ...object, apiVersion, kind });

  function decrypt({ object, key }) {
    if (keys.some((each) => sameKey(each, key))) return present(object);
    const problem = `unable to transform key "/registry-gardener/${resource}/${idOf(object.metadata)}"`;
    throw failure(500, "InternalError", `Internal error occurred: ${problem}: no matching key was found`);
  }

  function get(target) {
    if (!entries.has(idOf(target))) throw failure(404, "NotFound", `${resource} "${target.name}" not found`);
    return decrypt(entries.get(idOf(target)));
  }

  function list({ namespace, query }) {
    const after = Buffer.from(query.get("continue") ?? "", "base64url").toString();
    const selected = (id) =>
      selects(query.get("labelSelector") ?? "", entries.get(id).object.metadata.labels) &&
      hasFields(query.get("fieldSelector") ?? "", entries.get(id).object);
    const ids = [...entries.keys()].filter(
      (id) => id > after && (!namespace || id.startsWith(`${namespace}/`)) && selected(id),
    );
    const page = ids.sort().slice(0, Number(query.get("limit")) || Infinity);
    const metadata = { resourceVersion: String(store.revision) };
    if (page.length < ids.length) {
      metadata.continue = Buffer.from(page.at(-1)).toString("base64url");
      if (!query.get("labelSelector")) metadata.remainingItemCount = ids.length - page.length;
    }
    return { apiVersion, kind: `${kind}List`, metadata, items: page.map((id) => decrypt(entries.get(id))) };
  }

  function save({ query }, object) {
    const zones = kind === "Seed" ? (object.spec.provider?.zones ?? []) : [];
    if (new Set(zones).size < zones.length)
      throw failure(422, "Invalid", `Seed "${object.metadata.name}" is invalid: spec.provider.zones: Duplicate value`);
    // Does what Gardener's controller manager would do.
    if (kind === "Project" && object.metadata.managedFields) {
      object.spec = { namespace: `garden-${object.metadata.name}-5f3a1`, ...object.spec };
      object.status = { phase: "Ready" };
    }
    return query.has("dryRun") ? object : present(store.write(resource, object, keys[0]));
  }

  function create(target, object) {
    const metadata = { ...object.metadata, namespace: target.namespace };
    if (entries.has(idOf(metadata)))
      throw failure(409, "AlreadyExists", `${resource} "${metadata.name}" already exists`);
    return save(target, { ...object, metadata });
  }

  /** As in Kubernetes, a write that changes nothing is still stored if the object is encrypted with an older key. */
  function update(target, object) {
    const live = get(target);
    const { resourceVersion = live.metadata.resourceVersion } = object.metadata;
    if (resourceVersion !== live.metadata.resourceVersion)
      throw failure(409, "Conflict", "the object has been modified");
    const unchanged = isDeepStrictEqual(object, live) && sameKey(entries.get(idOf(target)).key, keys[0]);
    return unchanged ? live : save(target, { ...object, metadata: { ...object.metadata, uid: live.metadata.uid } });
  }

  function remove(target) {
    const live = get(target);
    if (!target.query.has("dryRun")) entries.delete(idOf(target));
    return live;
  }

  function apply(target, object) {
    const live = entries.has(idOf(target)) ? get(target) : undefined;
    return (live ? update : create)(target, applied(object, target.query.get("fieldManager"), live));
  }

  return {
    APPLY: apply,
    GET: (target) => (target.name ? get(target) : list(target)),
    POST: create,
    PUT: update,
    PATCH: (target, patch) => update(target, merge(get(target), patch)),
    DELETE: remove,
  };
}
