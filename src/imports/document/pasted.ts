// What a paste from a web page, a chat or a word processor leaves in YAML, where no editor shows it.

const SPACE = String.raw`[\u00A0\u2000-\u200B\u202F\u205F\u2060\u3000\uFEFF]`;
const ANY_SPACE = new RegExp(SPACE);
const AS_INDENT = new RegExp(`^${SPACE}|${SPACE}$`);
const AS_SEPARATOR = new RegExp(String.raw`^${SPACE}*(?:-|[\w./-]+:)${SPACE}|^${SPACE}+#`);
const ODD_SPACE = "a no-break space, or another invisible one";

/** Why an unquoted key or value cannot be what was meant: YAML takes such a space for text, and so misses the structure. */
export function pastedFault(plain: string, role: "key" | "value"): string | undefined {
  const misread = AS_SEPARATOR.test(plain) || (role === "key" && AS_INDENT.test(plain));
  return misread ? `has ${ODD_SPACE}, where YAML needs a plain one; replace all of them` : undefined;
}

/** For a syntax error: the likely cause, if it is a fence, or lies at or just before the failing line. */
export function syntaxHint(source: string, line: number): string {
  const near = source
    .split("\n", line + 1)
    .slice(-3)
    .join("\n");
  const [fence] = /^(?: {0,3}```|~~~)/m.exec(source) ?? [];
  if (fence) return `; remove the ${fence.trim()} lines around it, which are a Markdown fence`;
  if (ANY_SPACE.test(near))
    return "; replace the no-break space, or other invisible one, here or just above with a plain one";
  return /^[ \t]*\/[/*]/m.test(near) ? "; a comment starts with #, not //" : "";
}

/** For a refused value: what stands around it that the user may not see. */
export function valueHint(value: unknown): string {
  if (typeof value !== "string") return "";
  if (ANY_SPACE.test(value)) return `; it holds ${ODD_SPACE}`;
  if (/^[“”„‘’].*[“”‘’]$/s.test(value)) return "; replace its typographic quotes with plain ones";
  return value === value.trim() ? "" : "; remove the space or line break around it";
}
