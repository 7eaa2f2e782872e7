const isMap = (value) => value?.constructor === Object;

/** Merges each layer over the previous layer. Maps are merged at every depth, and any other value is replaced. */
export function merged(...layers) {
  return layers.reduce((base, more) => {
    if (!isMap(base) || !isMap(more)) return more;
    const fields = Object.entries(more).map(([name, value]) => [name, merged(base[name], value)]);
    return { ...base, ...Object.fromEntries(fields) };
  });
}
