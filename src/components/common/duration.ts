const UNIT_MS: Record<string, number> = { ns: 1e-6, us: 1e-3, µs: 1e-3, ms: 1, s: 1e3, m: 6e4, h: 36e5, d: 864e5 };

/** A Go duration, such as `1h30m`, that the schema has already accepted. */
export function durationMs(text: string): number {
  return [...text.matchAll(/([\d.]+)(ns|us|µs|ms|s|m|h|d)/g)].reduce(
    (sum, [, amount, unit = ""]) => sum + Number(amount) * (UNIT_MS[unit] ?? 0),
    0,
  );
}
