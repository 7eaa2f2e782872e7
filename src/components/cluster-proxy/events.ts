import type { Change } from "../../operation/plan.ts";

export interface Event {
  reason: "ProxyServerCreated" | "ProxyServerUpdated";
  kinds: string[];
}

const WORKLOAD_KINDS = ["ServiceAccount", "Service", "Secret", "Role", "RoleBinding", "Deployment"];

/** Sums up what a run did to the hub. The events go to the progress output, not to the cluster. */
export class EventRecorder {
  #seen = 0;

  /** The events for the changes that are new since the last call. */
  record(changes: readonly Change[]): Event[] {
    const fresh = changes.slice(this.#seen).filter(({ cluster }) => cluster === "runtime");
    this.#seen = changes.length;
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
