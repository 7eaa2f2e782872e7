import type { V1Affinity, V1PodAffinity, V1Toleration } from "@kubernetes/client-node";
import type { Labels } from "./objects.ts";
import { withoutUnset } from "./optional.ts";

export const HOST = "kubernetes.io/hostname";
export const ZONE = "topology.kubernetes.io/zone";

/** Topology keys, grouped by whether the rule is required or only preferred. */
export interface Topologies {
  required?: string[];
  preferred?: string[];
  /** The weight of each preferred rule. Default: 100. */
  weight?: number;
}

/** Anti-affinity to the pods with these labels. */
export function apartFrom(matchLabels: Labels, topologies: Topologies): V1Affinity {
  return { podAntiAffinity: terms(matchLabels, topologies) };
}

/** Affinity to the pods with these labels. */
export function nearTo(matchLabels: Labels, topologies: Topologies): V1Affinity {
  return { podAffinity: terms(matchLabels, topologies) };
}

/** Tolerates these taints, whatever their values. */
export function tolerate(effect: "NoSchedule" | "NoExecute", keys: string[], seconds?: number): V1Toleration[] {
  return keys.map((key) => withoutUnset({ key, operator: "Exists", effect, tolerationSeconds: seconds }));
}

function terms(matchLabels: Labels, { required = [], preferred = [], weight = 100 }: Topologies): V1PodAffinity {
  const term = (topologyKey: string) => ({ labelSelector: { matchLabels }, topologyKey });
  return withoutUnset({
    requiredDuringSchedulingIgnoredDuringExecution: required.map(term),
    preferredDuringSchedulingIgnoredDuringExecution: preferred.map((key) => ({ weight, podAffinityTerm: term(key) })),
  });
}
