// Finds the invisible characters and other leftovers that pasting from a web page, chat or word processor puts into
// YAML.

const SPACE = String.raw`[\u00A0\u2000-\u200B\u202F\u205F\u2060\u3000\uFEFF]`;
const ANY_SPACE = new RegExp(SPACE);
const AS_INDENT = new RegExp(`^${SPACE}|${SPACE}$`);
const AS_SEPARATOR = new RegExp(String.raw`^${SPACE}*(?:-|[\w./-]+:)${SPACE}|^${SPACE}+#`);
const ODD_SPACE = "a no-break space or another invisible space";

/**
 * Reports an invisible space in an unquoted key or value where a plain space was meant. YAML reads such a space as
 * text, and so misreads the structure.
 */
export function invisibleSpaceFault(plain: string, role: "key" | "value"): string | undefined {
  const misread = AS_SEPARATOR.test(plain) || (role === "key" && AS_INDENT.test(plain));
  return misread ? `has ${ODD_SPACE}, where YAML needs a plain space; replace each with a plain space` : undefined;
}

/**
 * A hint to append to a syntax error: a Markdown fence anywhere in the text, or a likely cause at or just above `line`.
 */
export function syntaxHint(source: string, line: number): string {
  const near = source
    .split("\n", line + 1)
    .slice(-3)
    .join("\n");
  const [fence] = /^(?: {0,3}```|~~~)/m.exec(source) ?? [];
  if (fence) return `; remove the ${fence.trim()} lines around it, which are a Markdown fence`;
  if (ANY_SPACE.test(near))
    return "; replace the no-break space or other invisible space on this line, or just above, with a plain space";
  return /^[ \t]*\/[/*]/m.test(near) ? "; a comment starts with #, not //" : "";
}

/** A hint to append when a value is refused: characters in or around the value that the user may not see. */
export function valueHint(value: unknown): string {
  if (typeof value !== "string") return "";
  if (ANY_SPACE.test(value)) return `; it holds ${ODD_SPACE}`;
  if (/^[“”„‘’].*[“”‘’]$/s.test(value)) return "; replace its typographic quotes with plain ones";
  return value === value.trim() ? "" : "; remove the space or line break around it";
}
