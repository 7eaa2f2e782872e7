import { createHash } from "node:crypto";

interface Content {
  data?: Record<string, string>;
  binaryData?: Record<string, string>;
}

/**
 * The SHA-256 of the data in these Secrets and ConfigMaps, desired or live. As a pod template annotation, it restarts
 * the pods when the data changes, and only then. An absent object counts as an empty one.
 */
export function checksumOf(...objects: (Content | undefined)[]): string {
  const sorted = (values: Record<string, string> = {}) => Object.entries(values).sort(([a], [b]) => (a < b ? -1 : 1));
  const content = objects.map((object) => [sorted(object?.data), sorted(object?.binaryData)]);
  return createHash("sha256").update(JSON.stringify(content)).digest("hex");
}
