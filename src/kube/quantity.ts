const SUFFIXES: Record<string, number> = {
  n: 1e-9,
  u: 1e-6,
  m: 1e-3,
  "": 1,
  k: 1e3,
  M: 1e6,
  G: 1e9,
  T: 1e12,
  P: 1e15,
  E: 1e18,
  Ki: 2 ** 10,
  Mi: 2 ** 20,
  Gi: 2 ** 30,
  Ti: 2 ** 40,
  Pi: 2 ** 50,
  Ei: 2 ** 60,
};

/** The number that a quantity stands for, or NaN. */
export function amountOf(quantity: unknown): number {
  if (typeof quantity === "number") return quantity;
  if (typeof quantity !== "string") return NaN;
  const [, number, suffix = ""] = /^([+-]?[\d.]+(?:[eE][+-]?\d+)?)([A-Za-z]*)$/.exec(quantity) ?? [];
  return Number(number) * (SUFFIXES[suffix] ?? NaN);
}

/** Compares by value. The server normalises a quantity and rounds it up to a thousandth: `0.5` comes back as `500m`. */
export function sameQuantity(desired: unknown, live: unknown): boolean {
  const a = amountOf(desired);
  const b = amountOf(live);
  return Math.abs(a - b) < Math.max(0.000999, Math.abs(a) * 1e-14);
}
