/*
 * A run either refuses, which is before its first write, or all of this holds after each write:
 *
 * 1. Kept. Every key that the state, the Secret, the imports or `restoreFrom` held is in the state and the exports.
 * 2. Readable. The Secret and every new pod read every stored object, unless an accident has hidden it. No run hides one.
 *    An accident hides an object if it leaves no witness for it, or a checkpoint that wrongly calls it rewritten and that
 *    neither the Secret nor the record contradicts. The witnesses are the state's configuration, the Secret, the record's
 *    needed keys, `readRetiredKeys`, the user's own configuration, and a `restoreFrom` that reads with a key that neither
 *    state nor record knows. Any `restoreFrom` is a witness for a resource that our own configuration does not name.
 *    A hidden object counts again as soon as it has a witness.
 * 3. Told. If the record names a key that no source holds, the run names it, and refuses if the record calls it needed.
 *    The record forgets no key, and names each one that encrypts or is retired.
 * 4. Exported first. A key begins to encrypt only once a kept exports file holds it, unless the run found no state.
 * 5. No outage. Old pods read what new ones write, unless an accident has misled the run about the old pods.
 * 6. Obedient. With the user's own keys none is generated, and the run heads for them in the user's order.
 * 7. Quiet. A `restoreFrom` whose keys the state knows revives none. Repeated runs come to rest, and unless an accident
 *    or the imports have added one, on a single generated key.
 */
import { strict as assert } from "node:assert";
import { idOf } from "../../../../src/credentials/encryption/keys.ts";
import { among, canRead, ciphersOf, equal, isKey, keysIn, keysOfExports, keysOfState } from "./world.ts";
import { USUAL, writtenBy } from "./world.ts";

const describe = ({ resource, cipher }) => `${resource} under ${idOf(cipher)}`;
const namedIn = (record) => [...(record?.needed ?? []), ...(record?.retired ?? [])];
const orderOf = (rules) => ciphersOf(rules, USUAL).map(idOf).join();

function heldIn({ state, secret, imports }) {
  return [...keysOfState(state?.encryption), ...keysIn(secret, imports.given), ...keysOfExports(imports.restored)];
}

/** A key's name says nothing of its resources, so it speaks for the further one only where it adds a key. */
function nameCovers({ state, secret, imports }, { resource, cipher }) {
  const { active, change } = state?.encryption ?? { active: imports.restored?.rules };
  const adds = !among(keysIn(active, change?.target, secret, imports.given), cipher);
  return resource === USUAL || (adds && imports.further.includes(resource));
}

function witnessedByClusters({ state, secret, record }, object) {
  const { active, change } = state?.encryption ?? {};
  if ([active, change?.target, secret].some((rules) => canRead(rules, object))) return true;
  return object.resource === USUAL && record?.needed.includes(idOf(object.cipher));
}

function witnessedByNames(world, object) {
  const { record, imports } = world;
  const named = imports.readRetired.includes(object.cipher.name) && among(heldIn(world), object.cipher);
  return (named || record?.needed.includes(idOf(object.cipher))) && nameCovers(world, object);
}

function witnessedByRestoreFrom(world, object) {
  const { state, secret, record, imports } = world;
  const { rules, retired = [] } = imports.restored ?? {};
  const seen = state ? keysOfState(state.encryption) : keysIn(secret ?? rules);
  const unseen = (key) => !among(seen, key) && !record?.retired.includes(idOf(key));
  if (keysIn(rules).some(unseen)) {
    const unique = heldIn(world).every((key) => key.name !== object.cipher.name || equal(key, object.cipher));
    const newlyRetired = object.resource === USUAL && among(retired.filter(unseen), object.cipher) && unique;
    return canRead(rules, object) || newlyRetired;
  }
  const { active, change, own } = state?.encryption ?? { active: secret ?? rules, own: imports.given !== undefined };
  const named = [active, change?.target, secret].some((one) => one?.has(object.resource));
  return !own && !named && canRead(rules, object) && (!isKey(object.cipher) || among(keysIn(active), object.cipher));
}

function behindFalseCheckpoint({ state, secret, record }, { resource, cipher }) {
  const { target, progress } = state?.encryption.change ?? {};
  if (!progress?.done.includes(resource) || equal(cipher, ciphersOf(target, resource)[0])) return false;
  const agrees = ({ resource, cipher }) =>
    (!secret || equal(ciphersOf(secret, resource)[0], cipher)) &&
    (!record || !isKey(cipher) || record.needed.includes(idOf(cipher)));
  return writtenBy(target).every(agrees);
}

/** Watches one world, and remembers what no run can see. */
export class Judge {
  #world;
  #hidden = new Set();
  #mayEncrypt = [];
  #misled = false;
  /** Configurations that a run has handed out as ours, and that may come back as "the current one". */
  #ours = new Set();
  /** The user's own keys, by the state or record that a run has stored for them. */
  #chosen = new WeakMap();
  #mayHaveMoreKeys = false;
  #before;

  constructor(world) {
    this.#world = world;
  }

  befell(accident) {
    const world = this.#world;
    this.#mayHaveMoreKeys = true;
    const hidden = (object) => !witnessedByClusters(world, object) || behindFalseCheckpoint(world, object);
    this.#hidden = new Set(world.etcd.filter(hidden).map(describe));
    const retired = world.state?.encryption.retired ?? [];
    const inStep = world.pods.every((rules) => rules === world.secret && !among(retired, ciphersOf(rules, USUAL)[0]));
    this.#misled ||= !["olderState", "loseState", "olderEtcd"].includes(accident) || !inStep;
  }

  planned(plan, refused) {
    const world = this.#world;
    const { state, imports } = world;
    const order = imports.own && orderOf(imports.given);
    const chosen = state ? this.#chosen.has(state) : this.#chosen.get(world.record) === order;
    const obeys = imports.own && (chosen || !this.#ours.has(order));
    this.#before = { ...world, held: heldIn(world), obeys };
    this.#mayHaveMoreKeys ||= imports.given !== undefined || imports.readRetired.length > 0;
    const lost = (ids = []) => ids.filter((id) => !this.#before.held.map(idOf).includes(id));
    assert(lost(world.record?.needed).length === 0 || plan.refusal, "told: went on without a needed key");
    if (refused) return;
    for (const id of lost(world.record?.retired))
      assert(plan.warnings.join().includes(`(${id}) is lost`), `told: no word of ${id}`);

    const witnessed = (object) =>
      [witnessedByClusters, witnessedByNames, witnessedByRestoreFrom].some((witness) => witness(world, object)) ||
      (obeys && canRead(imports.given, object));
    for (const object of world.etcd.filter((one) => witnessed(one) && !behindFalseCheckpoint(world, one)))
      this.#hidden.delete(describe(object));
    if (!world.state) this.#mayEncrypt.push(ciphersOf(plan.steps[0].rules, USUAL)[0]);
    this.#checkObedient(plan);
    this.#checkQuiet(plan);
  }

  #checkObedient({ steps, pending }) {
    const { imports, held, obeys } = this.#before;
    if (!obeys) {
      const all = steps.flatMap(({ rules, state }) => [rules, state.change?.target ?? rules]);
      for (const rules of all) this.#ours.add(orderOf(rules));
      return;
    }
    const { state } = steps.at(-1);
    assert(
      keysOfState(state).every((key) => among(held, key)),
      "obedient: generated a key",
    );
    if (pending.some((text) => text.startsWith("Begin the next change"))) return;
    this.#before.headsFor = orderOf(imports.given);
    assert.equal(orderOf(state.change?.target ?? state.active), orderOf(imports.given), "obedient: other keys");
  }

  #checkQuiet({ steps: [{ rules }] }) {
    const { state, secret, record, imports } = this.#before;
    if (!state || !keysIn(imports.restored?.rules).every((key) => among(keysOfState(state.encryption), key))) return;
    const wanted = (key) =>
      among(keysIn(secret, imports.given), key) ||
      record?.needed.includes(idOf(key)) ||
      imports.readRetired.includes(key.name);
    const revived = state.encryption.retired.filter((key) => among(keysIn(rules), key) && !wanted(key));
    assert.deepEqual(revived, [], "quiet: revived a key");
  }

  rested() {
    const keys = ciphersOf(this.#world.secret, USUAL).filter(isKey);
    assert(this.#mayHaveMoreKeys || keys.length === 1, "quiet: a former key is still in use");
  }

  wrote(what) {
    const { state, secret, record, pods, etcd, files, exported } = this.#world;
    const kept = what === "exports" ? keysOfExports(exported) : keysOfState(state.encryption);
    for (const key of [...this.#before.held, ...(what === "secret" ? keysIn(secret) : [])])
      assert(among(kept, key), `kept: ${idOf(key)} is gone after writing the ${what}`);

    const written = { state, record }[what];
    if (written && this.#before.headsFor) this.#chosen.set(written, this.#before.headsFor);
    if (what === "record") {
      for (const id of [...namedIn(this.#before.record), ...state.encryption.retired.map(idOf)])
        assert(namedIn(record).includes(id), `told: the record lacks ${id}`);
    }
    if (what === "secret" || what === "exports") {
      for (const object of etcd.filter((one) => !this.#hidden.has(describe(one))))
        assert(canRead(secret, object), `readable: not ${describe(object)}`);
    }
    if (what === "new pods") {
      for (const object of writtenBy(secret)) {
        this.#hidden.delete(describe(object));
        assert(this.#misled || pods.every((rules) => canRead(rules, object)), `outage: ${describe(object)}`);
        if (!isKey(object.cipher)) continue;
        const safe = [...this.#mayEncrypt, ...files.flatMap(keysOfExports)];
        assert(among(safe, object.cipher), `exported first: not ${describe(object)}`);
        assert(record.needed.includes(idOf(object.cipher)), `told: the record lacks ${describe(object)}`);
      }
    }
    if (what === "old pods gone") this.#misled = false;
  }
}
