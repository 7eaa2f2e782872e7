const MOST_ENTRIES = 64;

/** Caches the latest results. OpenSSL needs a millisecond for each parse, and a run parses the same text many times. */
export function memoised<T>(parse: (text: string) => T): (text: string) => T {
  const results = new Map<string, T>();
  return (text) => {
    const result = results.get(text) ?? parse(text);
    if (results.size === MOST_ENTRIES) results.clear();
    results.set(text, result);
    return result;
  };
}
