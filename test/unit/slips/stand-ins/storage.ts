// What one stand-in cluster holds. No object is ever changed in place, so a copy of the cluster costs little.
import { mergePatch, updated } from "./managed-fields.ts";

export const idOf = ({ kind, namespace, name }) => [kind, namespace, name].filter(Boolean).join("/");
export const idOfObject = ({ kind, metadata }) => idOf({ kind, namespace: metadata.namespace, name: metadata.name });
export const timestamp = () => new Date(Date.now()).toISOString().replace(/\.\d+/, "");

let counter = 1;
/** Unique over all clusters and sequences. */
export const serial = () => String(++counter);

export class Storage {
  /** By kind, then by id. No two kinds of the test have one name. */
  #kinds = new Map();
  /** Each change as `{ id, before, after, by }`, since it was last emptied. */
  log = [];
  /** The kinds that the controllers have yet to look at. */
  unsettled = new Set();

  copy() {
    const copy = new Storage();
    for (const [kind, objects] of this.#kinds) copy.#kinds.set(kind, new Map(objects));
    return copy;
  }

  get(kind, namespace, name) {
    return this.#kinds.get(kind)?.get(idOf({ kind, namespace, name }));
  }

  list(kind, namespace) {
    const all = [...(this.#kinds.get(kind)?.values() ?? [])];
    return namespace === undefined ? all : all.filter(({ metadata }) => metadata.namespace === namespace);
  }

  all() {
    return [...this.#kinds.keys()].flatMap((kind) => this.list(kind));
  }

  #note(id, before, after, by) {
    this.log.push({ id, before, after, by });
    this.unsettled.add((before ?? after).kind);
  }

  /** Stores the object as it is, with the fields that a server sets. */
  put(object, by) {
    const id = idOfObject(object);
    if (!this.#kinds.has(object.kind)) this.#kinds.set(object.kind, new Map());
    const before = this.#kinds.get(object.kind).get(id);
    const { uid = `uid-${serial()}`, creationTimestamp = timestamp(), generation = 0 } = before?.metadata ?? {};
    const isNewSpec =
      !before || (before.spec !== object.spec && JSON.stringify(before.spec) !== JSON.stringify(object.spec));
    const own = { uid, creationTimestamp, resourceVersion: serial(), generation: generation + Number(isNewSpec) };
    const after = { ...object, metadata: { ...object.metadata, ...own } };
    if (after.metadata.deletionTimestamp && !after.metadata.finalizers?.length) return this.#erase(before, by) ?? after;
    this.#kinds.get(object.kind).set(id, after);
    this.#note(id, before, after, by);
    return after;
  }

  create(object, manager) {
    return this.put(updated(undefined, object, { manager, time: timestamp() }), manager);
  }

  /** A merge patch. It writes only if that changes something. */
  patch(object, patch, manager) {
    const live = this.get(object.kind, object.metadata.namespace, object.metadata.name);
    const next = live && mergePatch(live, patch);
    if (JSON.stringify(next) === JSON.stringify(live)) return live;
    return this.put(updated(live, next, { manager, time: timestamp() }), manager);
  }

  setStatus(live, status) {
    if (JSON.stringify(status) !== JSON.stringify(live.status)) this.put({ ...live, status }, "controller");
  }

  /** Gives the object if a finalizer holds it. */
  delete({ kind, metadata }, by) {
    const live = this.get(kind, metadata.namespace, metadata.name);
    if (!live || live.metadata.deletionTimestamp) return live;
    if (!live.metadata.finalizers?.length) return this.#erase(live, by);
    return this.put(mergePatch(live, { metadata: { deletionTimestamp: timestamp() } }), by);
  }

  /** With all that Kubernetes itself takes along. */
  #erase(live, by) {
    const id = idOfObject(live);
    this.#kinds.get(live.kind).delete(id);
    this.#note(id, live, undefined, by);
    const { uid, name } = live.metadata;
    const goesAlong = ({ kind, metadata }) =>
      metadata.ownerReferences?.some((owner) => owner.uid === uid) ||
      (live.kind === "Namespace" && metadata.namespace === name) ||
      (live.kind === "CustomResourceDefinition" && kind === live.spec.names.kind);
    for (const other of this.all().filter(goesAlong)) this.delete(other, "garbage collector");
  }
}
