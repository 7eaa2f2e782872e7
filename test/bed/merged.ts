const isMap = (value) => value?.constructor === Object;

/** Each layer over the one before: maps are merged at every depth, and anything else replaces. */
export function merged(...layers) {
  return layers.reduce((base, more) => {
    if (!isMap(base) || !isMap(more)) return more;
    const fields = Object.entries(more).map(([name, value]) => [name, merged(base[name], value)]);
    return { ...base, ...Object.fromEntries(fields) };
  });
}
