import { refKey } from "../../../kube/objects.ts";
import type { Change } from "../../../operation/plan.ts";

export interface Event {
  reason: "ProxyServerCreated" | "ProxyServerUpdated";
  kinds: string[];
}

const WORKLOAD_KINDS = ["ServiceAccount", "Service", "Secret", "Role", "RoleBinding", "Deployment"];

/** Sums up what a run did to the hub. The events go to the progress output, not to the cluster. */
export class EventRecorder {
  readonly #seen = new Set<string>();

  /** The events for the changed objects that no earlier call has counted. */
  record(changes: readonly Change[]): Event[] {
    const fresh = changes.filter(({ cluster, ref }) => cluster === "runtime" && !this.#seen.has(refKey(ref)));
    for (const { ref } of fresh) this.#seen.add(refKey(ref));
    const kinds = (...outcomes: Change["outcome"][]) =>
      WORKLOAD_KINDS.filter((kind) =>
        fresh.some(({ ref, outcome }) => ref.kind === kind && outcomes.includes(outcome)),
      );
    const events: Event[] = [
      { reason: "ProxyServerCreated", kinds: kinds("created") },
      { reason: "ProxyServerUpdated", kinds: kinds("changed", "replaced") },
    ];
    return events.filter((event) => event.kinds.length > 0);
  }
}
