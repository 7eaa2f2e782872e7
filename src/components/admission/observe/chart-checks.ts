// What the charts of a landscape must not render.
import { valueAt } from "../../../imports/index.ts";
import { describeRef, isWorkload, refKey, refOf } from "../../../kube/index.ts";
import { Refusal, type ClusterRef } from "../../../operation/index.ts";
import type { Settings } from "../settings.ts";
import type { Rendered } from "./rendered.ts";

/** `source` names the chart and its Extension. */
export function placesOf({ name, runtime, garden }: Rendered): (ClusterRef & { source: string })[] {
  return Object.entries({ runtime, garden }).flatMap(([cluster, rendered]) => {
    const source = `chart ${rendered?.chart.reference} of ${name}`;
    return (rendered?.objects ?? []).map((object) => ({ cluster, ref: refOf(object), source }));
  });
}

/** Rule 22, for the objects that no mark protects yet. Namespaces are shared. */
function foreignObjects({ contents, virtualGarden }: Settings, rendered: readonly Rendered[]): string[] {
  const first = new Map<string, string>();
  return rendered.flatMap(placesOf).flatMap(({ cluster, ref, source }) => {
    if (ref.kind === "Namespace") return [];
    const isInGarden = cluster === "garden" || !virtualGarden;
    const key = `${isInGarden} ${refKey(ref)}`;
    const other = first.get(key);
    first.set(key, other ?? source);
    const fault = `The ${source} renders ${describeRef(ref)}`;
    if (ref.name.startsWith("groundwork-")) return `${fault}. That name is reserved for Groundwork's own objects.`;
    if (isInGarden && contents.has(refKey(ref))) return `${fault}, which is also in the contents. Remove it there.`;
    return other === undefined ? [] : `${fault}, which the ${other} renders too.`;
  });
}

/** Without a pod, the webhooks would refuse every request. */
function missingPods({ name, runtime }: Rendered): string[] {
  const runs = runtime?.objects.some((object) => isWorkload(object) && valueAt(object, ["spec", "replicas"]) !== 0);
  if (!runtime || runs) return [];
  return [
    `The chart ${runtime.chart.reference} of ${name} renders no pod. Check that the charts of runtimeCluster and ` +
      "virtualCluster are not swapped, and that replicaCount is not 0. To turn the admission off, drop its block.",
  ];
}

export function checkCharts(settings: Settings, rendered: readonly Rendered[]): void {
  const faults = [...rendered.flatMap(missingPods), ...foreignObjects(settings, rendered)];
  if (faults.length > 0) throw new Refusal(faults.join("\n"));
}
