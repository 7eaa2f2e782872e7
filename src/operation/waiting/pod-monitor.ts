import type { Trouble } from "../../kube/workloads/trouble.ts";

/**
 * How long each outlook is borne, in pod grace times. A node or a volume takes minutes to come, and a scheduler that
 * has missed its coming tries the pod again only after five and a half.
 */
const GRACES: Record<Trouble["outlook"], number> = { stuck: 1, unsure: 12, slow: Infinity };
/** A pod that was crashing for a reason we have just repaired tries again within five minutes. */
const BACK_OFF_IN_GRACES = 12;
const FATAL_CRASHES = 3;
const LOOKS_IN_A_GRACE = 10;
const SHORTEST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 3_000;

interface Sighting {
  since: number;
  last: number;
  crashes: { first: number; last: number };
  /** The pod was in this trouble before the wait began. */
  inherited: boolean;
}

function keyOf({ pod, container, kind, outlook, crashes }: Trouble): string {
  // The failed pods of a Job are attempts at one thing.
  const subject = pod?.status?.phase === "Failed" ? "attempts" : pod?.metadata.uid;
  return [subject, container, crashes ? "crash" : kind, outlook].join(" ");
}

/** Tells passing trouble of a workload's pods from trouble that will not pass. */
export class PodMonitor {
  /** Between two looks. */
  readonly pauseMs: number;
  readonly #graceMs: number;
  readonly #sightings = new Map<string, Sighting>();
  #inherits: boolean;

  /** `mayRecover`: this run has changed something that the pods depend on, but not the workload itself. */
  constructor(graceMs: number, mayRecover: boolean) {
    this.#graceMs = graceMs;
    this.#inherits = mayRecover;
    this.pauseMs = Math.min(Math.max(graceMs / LOOKS_IN_A_GRACE, SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS);
  }

  /** Takes the troubles of one look, and gives one that has outlasted its time, if any. */
  fatal(troubles: Trouble[], nowMs: number): Trouble | undefined {
    const overdue = troubles.filter((trouble) => this.#isOverdue(trouble, nowMs));
    this.#inherits = false;
    // A container without a probe counts as ready between its crashes, so only a whole grace clears the record.
    for (const [key, { last }] of this.#sightings) if (nowMs - last >= this.#graceMs) this.#sightings.delete(key);
    return overdue[0];
  }

  #isOverdue(trouble: Trouble, nowMs: number): boolean {
    const { count = 0, ranMs = 0 } = trouble.crashes ?? {};
    const known = this.#sightings.get(keyOf(trouble));
    // It began some time after the look before.
    const {
      since = nowMs - this.pauseMs,
      inherited = this.#inherits,
      crashes = { first: count, last: count },
    } = known ?? {};
    this.#sightings.set(keyOf(trouble), { since, last: nowMs, inherited, crashes: { ...crashes, last: count } });
    // A new attempt gets its chance, but a container that a probe stops is running again at every look.
    if (!known || (trouble.retrying && count === crashes.last)) return false;

    const again = count - crashes.first;
    // Once a crash has repeated itself, the time that the first attempt ran was no better.
    const lasted = nowMs - since + (again > 0 && !inherited ? ranMs : 0);
    const graces = Math.max(GRACES[trouble.outlook], inherited ? BACK_OFF_IN_GRACES : 0);
    return lasted >= (again >= FATAL_CRASHES ? 1 / 3 : graces) * this.#graceMs;
  }
}
