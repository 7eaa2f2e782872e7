import type { V1Pod } from "@kubernetes/client-node";
import type { Live } from "../../kube/objects.ts";
import { creationTrouble, isCurrent, podTrouble, type Trouble, type Workload } from "../../kube/workloads/pods.ts";

/** A cluster autoscaler needs minutes to bring a node. */
const SCHEDULING_IN_GRACES = 10;
/** A pod that was crashing for a reason we have just repaired tries again within five minutes. */
const BACK_OFF_IN_GRACES = 12;
const FATAL_RESTARTS = 3;

interface Sighting {
  at: number;
  restarts: number;
  /** The pod was in this trouble before the wait began. */
  inherited: boolean;
}

/** Tells passing trouble of a workload's pods from trouble that will not pass. */
export class PodMonitor {
  readonly #graceMs: number;
  readonly #mayRecover: boolean;
  readonly #sightings = new Map<string, Sighting>();
  #pods: Live<V1Pod>[] | undefined;
  #inherited = new Set<string>();

  /** `mayRecover`: this run has changed something that the pods depend on, but not the workload itself. */
  constructor(graceMs: number, mayRecover: boolean) {
    this.#graceMs = graceMs;
    this.#mayRecover = mayRecover;
  }

  update(pods: Live<V1Pod>[]): void {
    if (!this.#pods && this.#mayRecover) this.#inherited = new Set(pods.filter(podTrouble).map((p) => p.metadata.uid));
    this.#pods = pods;
  }

  /** Those of the present template first. */
  troubles(workload: Workload): Trouble[] {
    const pods = (this.#pods ?? []).toSorted((a, b) => Number(isCurrent(b, workload)) - Number(isCurrent(a, workload)));
    return [creationTrouble(workload), ...pods.map(podTrouble)].filter((trouble) => trouble !== undefined);
  }

  /** A trouble of the new pods that has outlasted its grace, if any. */
  fatal(workload: Workload, nowMs: number): Trouble | undefined {
    const troubles = this.troubles(workload).filter(({ pod }) => !pod || isCurrent(pod, workload));
    const keys = troubles.map(({ pod, kind }) => `${pod?.metadata.uid} ${kind}`);
    for (const key of this.#sightings.keys()) if (!keys.includes(key)) this.#sightings.delete(key);

    return troubles.find(({ pod, kind, restarts, running }, index) => {
      const key = keys[index] ?? "";
      const first = this.#sightings.get(key) ?? {
        at: nowMs,
        restarts,
        inherited: this.#inherited.has(pod?.metadata.uid ?? ""),
      };
      this.#sightings.set(key, first);
      // A container that has started again gets its chance.
      if (running) return false;
      const graces = first.inherited ? BACK_OFF_IN_GRACES : kind === "schedule" ? SCHEDULING_IN_GRACES : 1;
      const lasted = nowMs - first.at;
      return (
        lasted >= graces * this.#graceMs || (restarts - first.restarts >= FATAL_RESTARTS && lasted >= this.#graceMs / 3)
      );
    });
  }

  /** Whether a stalled roll-out may still be an echo of what this run has repaired. */
  patient(waitedMs: number): boolean {
    return this.#mayRecover && waitedMs < BACK_OFF_IN_GRACES * this.#graceMs;
  }
}
