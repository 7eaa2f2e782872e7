import { toYaml } from "../../../../imports/index.ts";
import { canonicalJson } from "../../../../kube/index.ts";

/** YAML with sorted keys, so that reordering the imports restarts no pod. */
export function stableYaml(value: object): string {
  return toYaml(JSON.parse(canonicalJson(value)));
}
