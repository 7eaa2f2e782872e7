import { toYaml } from "../../../imports/yaml.ts";

/** YAML with sorted keys, so that reordering the imports restarts no pod. */
export function stableYaml(value: object): string {
  return toYaml(sorted(value));
}

function sorted(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(sorted);
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value).sort(([one], [other]) => (one < other ? -1 : 1));
  return Object.fromEntries(entries.map(([key, field]) => [key, sorted(field)]));
}
