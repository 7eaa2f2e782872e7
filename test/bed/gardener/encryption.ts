const keyLengths = { aescbc: [16, 24, 32], aesgcm: [16, 24, 32], secretbox: [32] };

function keysOf(provider) {
  const [[type, { keys } = {}]] = Object.entries(provider);
  if (type === "identity") return [null];
  if (!keyLengths[type]) throw new Error(`the stand-in API server has no encryption provider "${type}"`);
  return keys.map(({ name, secret }) => {
    if (!keyLengths[type].includes(Buffer.from(secret, "base64").length)) {
      throw new Error(`secret of key "${name}" is not of the expected length`);
    }
    return { provider: type, name, secret };
  });
}

/** Returns a function that gives a kind's keys, starting with the key that encrypts. `null` stands for plain text. */
export function keyRing(configuration) {
  const entries = (configuration?.resources ?? []).map(({ resources, providers }) => ({
    resources,
    keys: providers.flatMap(keysOf),
  }));
  return ({ resource, group }) => {
    const names = [`${resource}.${group}`, `*.${group}`, "*.*"];
    const keys = entries
      .filter(({ resources }) => resources.some((name) => names.includes(name)))
      .flatMap(({ keys }) => keys);
    return keys.length > 0 ? keys : [null];
  };
}

export const sameKey = (a, b) => ["provider", "name", "secret"].every((field) => a?.[field] === b?.[field]);
