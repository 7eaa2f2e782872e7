// Recognises files that are still encrypted. They are valid text, so without this check they would be deployed as
// credentials.
import { DocumentError } from "./tree.ts";

/** SOPS writes each value, and its checksum, like this in all of its formats: YAML, JSON, dotenv, INI and binary. */
const SOPS_VALUE = "ENC[AES256_GCM,data:";

/** How other tools begin a file that they have encrypted as a whole. */
const HEADERS: Record<string, string> = {
  "-----BEGIN AGE ENCRYPTED FILE-----": "age",
  "age-encryption.org/v1\n": "age",
  "-----BEGIN PGP MESSAGE-----": "PGP",
  "$ANSIBLE_VAULT;": "Ansible Vault",
  "\0GITCRYPT\0": "git-crypt",
};

/** Completes a sentence about a file or a field. */
export function stillEncrypted(tool: string): string {
  return `is still encrypted with ${tool}; decrypt it first`;
}

/** The line of the first value that SOPS has encrypted. Values in comments are ignored. */
export function sopsLine(text: string): number | undefined {
  if (!text.includes(SOPS_VALUE)) return undefined;
  let line = 0;
  for (const [content] of text.matchAll(/[^\n]*\n?/g)) {
    line++;
    if (content.includes(SOPS_VALUE) && !content.trimStart().startsWith("#")) return line;
  }
  return undefined;
}

/** Throws a `DocumentError` if a file or variable has not been decrypted. */
export function refuseEncrypted(text: string): void {
  const [, tool] = Object.entries(HEADERS).find(([header]) => text.startsWith(header)) ?? [];
  if (tool) throw new DocumentError(stillEncrypted(tool));
  const line = sopsLine(text);
  if (line) throw new DocumentError(stillEncrypted("SOPS"), line);
}
