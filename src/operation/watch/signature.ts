import { leftToOthers } from "../../kube/apply/compare.ts";
import { isEmpty, stepsOf, without } from "../../kube/apply/field-sets.ts";
import { hasOurFields, isOurs, isPerson } from "../../kube/apply/managers.ts";
import { digestOf, isFields, withValueAt } from "../../kube/json.ts";
import type { Live } from "../../kube/objects.ts";
import { readinessRule } from "../../kube/kinds.ts";
import { isWorkload } from "../../kube/workloads/pods.ts";

/** Controllers update the status of these kinds all the time, and none of our decisions depends on it. */
const KINDS_WITH_NOISY_STATUS = new Set([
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
  /** We apply the object, and do not just read it. */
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
 * When someone edits a field that we set, they become its manager, and they also manage what they add. So the managed
 * fields show everything that needs a repair, and nothing that the platform does.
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
    status: rule ? readiness && rule(live).state : !KINDS_WITH_NOISY_STATUS.has(kind) && withoutHeartbeats(status),
    // Except for workloads, compare the content too: the server or a controller may fill in a value that we use, such
    // as a token or a port.
    ...(applied && hasOurFields(live)
      ? {
          owners: ownersOf(live, left),
          marks: annotations((key) => key.startsWith("groundwork/")),
          content: !isWorkload(live) && content,
        }
      : { labels, annotations: annotations((key) => !BOOKKEEPING_ANNOTATIONS.includes(key)), content }),
  });
}
