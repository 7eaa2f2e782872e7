export type Flags = Record<string, string | number | boolean | undefined>;

/** Sorted, so that equal settings give an equal pod template. Undefined and empty values are left out. */
export function formatFlags(flags: Flags): string[] {
  return Object.entries(flags)
    .filter(([, value]) => value !== undefined && value !== "")
    .map(([name, value]) => `--${name}=${value}`)
    .sort();
}
