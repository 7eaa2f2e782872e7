import { refKey } from "../../../kube/index.ts";
import type { Outcome, Task } from "../../../operation/index.ts";
import type { State } from "../state.ts";

const KINDS = ["ServiceAccount", "Service", "Secret", "Role", "RoleBinding", "Deployment"];
const REASONS: Record<string, Outcome[]> = {
  ProxyServerCreated: ["created"],
  ProxyServerUpdated: ["changed", "replaced"],
};

/**
 * Logs a summary of the run's changes on the hub. Each object is counted in one stage only. The events go to the
 * output, not to the cluster.
 */
export function eventsTask(): Task<State> {
  const counted = new Set<string>();
  return {
    title: "Event",
    async run({ live, progress }) {
      const fresh = live.changes.filter(({ cluster, ref }) => cluster === "runtime" && !counted.has(refKey(ref)));
      for (const { ref } of fresh) counted.add(refKey(ref));
      for (const [reason, outcomes] of Object.entries(REASONS)) {
        const changed = fresh.filter(({ outcome }) => outcomes.includes(outcome));
        const kinds = KINDS.filter((kind) => changed.some(({ ref }) => ref.kind === kind));
        if (kinds.length > 0) progress(`${reason}: ${kinds.join(", ")}`);
      }
    },
  };
}
