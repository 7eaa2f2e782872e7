import { digestOf, isFields, withValueAt } from "../../kube/json.ts";
import type { Live } from "../../kube/objects.ts";
import { readinessRule } from "../../kube/kinds.ts";

/** Their status is a controller's running commentary, and nothing that we decide depends on it. */
const CHATTY_KINDS = new Set([
  "HorizontalPodAutoscaler",
  "VerticalPodAutoscaler",
  "PodDisruptionBudget",
  "ValidatingAdmissionPolicy",
  "Namespace",
]);
const HEARTBEATS = new Set(["lastHeartbeatTime", "lastProbeTime", "lastUpdateTime", "lastTransitionTime"]);
const BOOKKEEPING_ANNOTATIONS = [
  "deployment.kubernetes.io/revision",
  "deprecated.daemonset.template.generation",
  "kubectl.kubernetes.io/last-applied-configuration",
];

export interface Relevance {
  /** Dotted paths that belong to others. */
  leave?: readonly string[];
  /** Whether turning ready or unready counts, because the component reports it. */
  readiness?: boolean;
}

function withoutHeartbeats(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutHeartbeats);
  if (!isFields(value)) return value;
  const entries = Object.entries(value).filter(([key]) => !HEARTBEATS.has(key));
  return Object.fromEntries(entries.map(([key, inner]) => [key, withoutHeartbeats(inner)]));
}

/** Equal for two versions of an object that differ only in bookkeeping. */
export function signatureOf(live: Live | undefined, { leave = [], readiness = false }: Relevance = {}): string {
  if (!live) return "absent";
  const { apiVersion: _version, kind, metadata, status, ...content } = live;
  const { uid, labels, ownerReferences, deletionTimestamp } = metadata;
  const annotations = Object.entries(metadata.annotations ?? {}).filter(
    ([key]) => !BOOKKEEPING_ANNOTATIONS.includes(key),
  );
  const rule = readinessRule(live);
  return digestOf({
    content: leave.reduce((rest, path) => withValueAt(rest, path.split("."), undefined), content),
    metadata: { uid, labels, ownerReferences, deletionTimestamp, annotations: Object.fromEntries(annotations) },
    status: rule ? readiness && rule(live).state : !CHATTY_KINDS.has(kind) && withoutHeartbeats(status),
  });
}
