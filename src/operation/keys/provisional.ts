// `plan` makes the keys that a run would make, and throws them away. The run makes other keys.
import { keyFingerprint } from "../../credentials/index.ts";
import { attempt, fingerprint } from "../../pki/index.ts";
import { NOT_YET_KNOWN } from "../model/plan.ts";

const PEM = /-----BEGIN (CERTIFICATE|[A-Z ]*PRIVATE KEY)-----[^-]+-----END \1-----/g;

function pemsIn(value: unknown): string[] {
  if (typeof value === "string") return value.match(PEM) ?? [];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(pemsIn) : [];
}

/** The texts without the fingerprints of keys and certificates that only the planned states have. */
export function withoutProvisionalFingerprints(texts: readonly string[], planned: unknown, stored: unknown): string[] {
  if (texts.length === 0) return [];
  const lasting = new Set(pemsIn(stored));
  const fresh = [...new Set(pemsIn(planned))].filter((pem) => !lasting.has(pem));
  const fingerprints = fresh
    .map((pem) => attempt(() => (pem.includes("PRIVATE KEY") ? keyFingerprint : fingerprint)(pem)))
    .filter((one) => typeof one === "string");
  return texts.map((text) => fingerprints.reduce((rest, one) => rest.replaceAll(one, NOT_YET_KNOWN), text));
}
