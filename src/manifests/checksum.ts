import { createHash } from "node:crypto";

interface Content {
  data?: Record<string, string>;
  binaryData?: Record<string, string>;
}

/**
 * SHA-256 of what the Secrets and ConfigMaps hold, desired or live. In a pod template's annotations, it rolls the pods
 * when the content changes, and only then. An absent object counts as an empty one.
 */
export function checksumOf(...objects: (Content | undefined)[]): string {
  const sorted = (values: Record<string, string> = {}) => Object.entries(values).sort(([a], [b]) => (a < b ? -1 : 1));
  const content = objects.map((object) => [sorted(object?.data), sorted(object?.binaryData)]);
  return createHash("sha256").update(JSON.stringify(content)).digest("hex");
}
