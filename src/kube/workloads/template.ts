import { compare } from "../apply/compare.ts";
import { clusterMarkOf, installationOf } from "../marks.ts";
import type { KubeObject, Live } from "../objects.ts";

/** Whether applying this workload gives its pods another template. `leave` is as for the apply. */
export function changesTemplate(desired: KubeObject, live: Live<object>, leave?: readonly string[]): boolean {
  const marks = { installation: installationOf(live) ?? "", cluster: clusterMarkOf(live) };
  const { fields } = compare(desired, live as Live, { ...marks, leave });
  return fields.some(({ path }) => path[0] === "spec" && path[1] === "template");
}
