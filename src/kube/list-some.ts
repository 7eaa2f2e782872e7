/** Such as "a, b and 3 more". With a separator that breaks the line, "and 3 more" gets a line of its own. */
export function listSome(items: readonly string[], shown: number, separator = ", "): string {
  const named = items.slice(0, shown).join(separator);
  if (items.length <= shown) return named;
  return `${named}${separator.includes("\n") ? separator : " "}and ${items.length - shown} more`;
}
