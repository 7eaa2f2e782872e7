import { formatFinding } from "./findings.ts";
import type { Finding } from "./findings.ts";

/** Shorter secrets are not masked: masking `user` would garble messages, and no message quotes a value on purpose. */
const shortestHidden = 8;

/** Masks short texts from sources too, but only where they stand as a whole word. */
function hideWords(text: string, words: ReadonlySet<string>): string {
  return text.replace(/[\w.-]{3,}\w/g, (word) => (words.has(word) ? "***" : word));
}

/** Prepares findings for output: removes duplicates, sorts by file and line, and masks secret and sourced values. */
export function tidyFindings(
  findings: readonly Finding[],
  secrets: readonly string[],
  sourced: readonly string[] = [],
): Finding[] {
  if (findings.length === 0) return [];
  const hidden = [...new Set(secrets)]
    .filter(({ length }) => length >= shortestHidden)
    .sort((a, b) => b.length - a.length);
  const words = new Set(sourced);
  const hide = (text: string) =>
    hideWords(
      hidden.reduce((rest, secret) => rest.replaceAll(secret, "***"), text),
      words,
    );
  const files = [...new Set(findings.map(({ file }) => file))];
  return [...new Map(findings.map((finding) => [formatFinding(finding), finding])).values()]
    .sort((a, b) => files.indexOf(a.file) - files.indexOf(b.file) || (a.line ?? 0) - (b.line ?? 0))
    .map((finding) => ({ ...finding, message: hide(finding.message) }));
}
