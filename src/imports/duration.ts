const unitMilliseconds: Record<string, number> = {
  ns: 1e-6,
  us: 1e-3,
  µs: 1e-3,
  μs: 1e-3,
  ms: 1,
  s: 1e3,
  m: 6e4,
  h: 36e5,
};
const term = /(\d+(?:\.\d*)?|\.\d+)(ns|us|µs|μs|ms|s|m|h)/gy;

/** Go keeps a duration as 63 bits of nanoseconds, which is about 292 years. */
const longestMilliseconds = 2 ** 63 / 1e6;

/** The milliseconds in a Go duration such as `1h30m`, or undefined if Go would refuse the text. */
export function tryParseDuration(text: string): number | undefined {
  const unsigned = text.replace(/^[-+]/, "");
  if (unsigned === "0") return 0;
  let total = 0;
  let length = 0;
  for (const [whole, amount, unit = ""] of unsigned.matchAll(term)) {
    total += Number(amount) * (unitMilliseconds[unit] ?? NaN);
    length += whole.length;
  }
  if (length === 0 || length < unsigned.length || total >= longestMilliseconds) return undefined;
  return text.startsWith("-") ? -total : total;
}

/** The milliseconds in a Go duration. It does not throw for a value that has passed the schema as a duration. */
export function parseDuration(text: string): number {
  const milliseconds = tryParseDuration(text);
  if (milliseconds === undefined) throw new Error(`${JSON.stringify(text)} is not a duration such as 90s or 1h30m`);
  return milliseconds;
}
