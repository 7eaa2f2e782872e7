// A stand-in for all that holds, names or needs an encryption key, and the accidents that can befall it.

export const USUAL = "shootstates.core.gardener.cloud";
export const FURTHER = "shoots.core.gardener.cloud";

const ownKey = (name, letter) => ({ provider: "aescbc", name, secret: Buffer.alloc(32, letter).toString("base64") });
/** The user's keys. `twin` has the name of `k1`. */
export const OWN = { k1: ownKey("k1", "a"), k2: ownKey("k2", "b"), k3: ownKey("k3", "c"), twin: ownKey("k1", "d") };

export const isKey = (cipher) => cipher !== "identity";
export const equal = (a, b) => a === b || (isKey(a) && isKey(b) && a.name === b.name && a.secret === b.secret);
export const among = (ciphers, cipher) => ciphers.some((one) => equal(one, cipher));
export const ciphersOf = (rules, resource) => rules.get(resource) ?? ["identity"];
export const keysIn = (...all) => all.flatMap((rules) => [...(rules?.values() ?? [])].flat()).filter(isKey);
export const keysOfState = (state) => (state ? [...keysIn(state.active, state.change?.target), ...state.retired] : []);
export const keysOfExports = (file) => (file ? [...keysIn(file.rules), ...file.retired] : []);
export const pick = (list, index) => list.at(-1 - (index % list.length));

/** The API server tries the first key of the name that an object carries. */
export function canRead(rules, { resource, cipher }) {
  const named = (one) => (isKey(cipher) ? one.name === cipher.name : one === cipher);
  const tried = rules && ciphersOf(rules, resource).find(named);
  return tried !== undefined && equal(tried, cipher);
}

export const writtenBy = (rules) =>
  [USUAL, FURTHER].map((one) => ({ resource: one, cipher: ciphersOf(rules, one)[0] }));

export function newWorld(virtual) {
  return {
    virtual,
    /** The state Secret: `{ encryption, known }`. */
    state: undefined,
    /** The rules in the API server's Secret. */
    secret: undefined,
    record: undefined,
    /** The rules that each running pod has started with. */
    pods: [],
    /** One `{ resource, cipher }` stands for all objects that are stored so. */
    etcd: [],
    imports: { further: [], readRetired: [] },
    /** Every exports file that was kept: `{ rules, retired }`. */
    files: [],
    /** The world after each earlier step. */
    backups: [],
  };
}

/** A pod writes to every resource for as long as it runs. */
export function store(world) {
  for (const object of world.pods.flatMap(writtenBy)) {
    const there = world.etcd.some(
      ({ resource, cipher }) => resource === object.resource && equal(cipher, object.cipher),
    );
    if (!there) world.etcd = [...world.etcd, object];
  }
}

/** In a single cluster the record shares the state's fate; in a virtual garden it does not. */
const runtimeParts = ({ virtual }) => ["state", "secret", ...(virtual ? [] : ["record"])];
const without = (parts) => Object.fromEntries(parts.map((part) => [part, undefined]));
const from = (backup, parts) => Object.fromEntries(parts.map((part) => [part, backup[part]]));

/** Each gives what it changes. */
export const accidents = {
  loseState: () => without(["state"]),
  loseRuntime: (world) => ({ ...without(runtimeParts(world)), pods: [] }),
  olderState: (_world, backup) => from(backup, ["state"]),
  olderRuntime: (world, backup) => from(backup, runtimeParts(world)),
  olderAll: (_world, backup) => from(backup, ["state", "secret", "record"]),
  olderSecret: (_world, backup) => from(backup, ["secret"]),
  olderEtcd: (_world, backup) => from(backup, ["etcd"]),
  olderGarden: (_world, backup) => from(backup, ["etcd", "record"]),
  delete: () => ({ pods: [] }),
  purge: () => ({ ...without(["state", "secret", "record"]), pods: [] }),
};

export const ownRules = (names) => new Map([[USUAL, [...names.map((name) => OWN[name]), "identity"]]]);

/** Each gives what it changes in the imports, and is followed by a run. */
export const edits = {
  run: () => ({}),
  rotate: ({ backups }) => ({ rotationId: `rotation-${backups.length}` }),
  own: (_world, { keys }) => ({ given: ownRules(keys), own: true }),
  feedBack: ({ files }, { back }) => ({ given: pick(files, back)?.rules, own: false }),
  generated: () => ({ given: undefined, own: false }),
  restoreFrom: ({ files }, { back }) => ({ restored: pick(files, back) }),
  further: ({ imports }) => ({ further: imports.further.length > 0 ? [] : [FURTHER] }),
  readRetired: ({ etcd }) => ({ readRetired: etcd.flatMap(({ cipher }) => cipher.name ?? []) }),
  tidy: () => ({ restored: undefined, readRetired: [] }),
};
