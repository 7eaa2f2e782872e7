import { leftToOthers } from "../../kube/apply/compare.ts";
import { isEmpty, stepsOf, without } from "../../kube/apply/field-sets.ts";
import { hasOurFields, isOurs, isPerson } from "../../kube/apply/managers.ts";
import { digestOf, isFields, withValueAt } from "../../kube/json.ts";
import type { Live } from "../../kube/objects.ts";
import { readinessRule } from "../../kube/kinds.ts";
import { isWorkload } from "../../kube/workloads/pods.ts";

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
  /** We apply it, and do not merely read it. */
  applied?: boolean;
  /** Whether turning ready or unready counts, because the component reports it. */
  readiness?: boolean;
}

function withoutHeartbeats(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutHeartbeats);
  if (!isFields(value)) return value;
  const entries = Object.entries(value).filter(([key]) => !HEARTBEATS.has(key));
  return Object.fromEntries(entries.map(([key, inner]) => [key, withoutHeartbeats(inner)]));
}

/**
 * Every edit of a field that we set takes it from us, and what a person adds is theirs. So the owners tell of all that
 * needs a repair, and of nothing that the platform does.
 */
function ownersOf(live: Live, leave: readonly string[][]): unknown {
  const entries = (live.metadata.managedFields ?? []).filter((entry) => isOurs(entry) || isPerson(entry));
  const sets = entries.map(({ fieldsV1 = {} }) => leave.map(stepsOf).reduce(without, fieldsV1));
  return sets.filter((set) => !isEmpty(set));
}

/** Equal for two versions of an object that differ only in bookkeeping. */
export function signatureOf(live: Live | undefined, { leave, applied, readiness = false }: Relevance = {}): string {
  if (!live) return "absent";
  const { apiVersion: _version, kind, metadata, status, ...all } = live;
  const { uid, labels, ownerReferences, deletionTimestamp } = metadata;
  const left = leftToOthers(live, leave);
  const content = left.reduce((rest, path) => withValueAt(rest, path, undefined), all);
  const annotations = (counts: (key: string) => boolean): object =>
    Object.fromEntries(Object.entries(metadata.annotations ?? {}).filter(([key]) => counts(key)));
  const rule = readinessRule(live);
  return digestOf({
    metadata: { uid, ownerReferences, deletionTimestamp },
    status: rule ? readiness && rule(live).state : !CHATTY_KINDS.has(kind) && withoutHeartbeats(status),
    // Other kinds may hold what the server or a controller fills in for us, such as a token or a port.
    ...(applied && hasOurFields(live)
      ? {
          owners: ownersOf(live, left),
          marks: annotations((key) => key.startsWith("groundwork/")),
          content: !isWorkload(live) && content,
        }
      : { labels, annotations: annotations((key) => !BOOKKEEPING_ANNOTATIONS.includes(key)), content }),
  });
}
