import { randomUUID } from "node:crypto";
import { keyRing } from "./encryption.ts";
import { kinds } from "./kinds.ts";

export const idOf = ({ namespace = "", name }) => `${namespace}/${name}`;

/** A stand-in for Gardener's etcd. It outlives pods, and notes for each object the key that would encrypt it. */
export class Store {
  #resources = new Map();
  revision = 1;
  /** The keys of the API server that started last. */
  keysFor = keyRing();

  /** Runs `work(store)` on one resource, with no other writer in between. */
  transact(_resource, work) {
    return work(this);
  }

  /** One resource's `{ object, key }` entries, by namespace and name. */
  entries(resource) {
    if (!this.#resources.has(resource)) this.#resources.set(resource, new Map());
    return this.#resources.get(resource);
  }

  write(resource, object, key) {
    const metadata = { uid: randomUUID(), ...object.metadata, resourceVersion: String(++this.revision) };
    const entry = { object: { ...object, metadata }, key };
    this.entries(resource).set(idOf(metadata), entry);
    return entry.object;
  }

  fill(objects, { key } = {}) {
    for (const object of objects) {
      const kind = kinds.find((each) => each.kind === object.kind);
      if (!kind) throw new Error(`${object.kind} is not a Gardener kind`);
      this.write(
        kind.resource,
        object,
        key === undefined ? this.keysFor(kind)[0] : key && { provider: "aescbc", ...key },
      );
    }
  }

  clear() {
    this.#resources.clear();
  }
}
