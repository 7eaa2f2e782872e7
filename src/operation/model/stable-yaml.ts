import { toYaml } from "../../imports/document/yaml.ts";
import { canonicalJson } from "../../kube/json.ts";

/** YAML with sorted keys, so that reordering the imports restarts no pod. */
export function stableYaml(value: object): string {
  return toYaml(JSON.parse(canonicalJson(value)));
}
