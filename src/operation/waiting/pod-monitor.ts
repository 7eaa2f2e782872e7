import type { Trouble } from "../../kube/workloads/trouble.ts";

/**
 * How long each kind of trouble is tolerated, in multiples of the pod grace time. A node or a volume takes minutes to
 * arrive. If the scheduler misses its arrival, it tries the pod again only after five and a half minutes.
 */
const GRACES: Record<Trouble["outlook"], number> = { stuck: 1, unsure: 12, slow: Infinity };
/** A pod whose crash we have just repaired restarts within five minutes, the longest back-off. */
const BACK_OFF_IN_GRACES = 12;
const FATAL_CRASHES = 3;
const LOOKS_IN_A_GRACE = 10;
const SHORTEST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 3_000;

interface TroubleRecord {
  since: number;
  last: number;
  crashes: { first: number; last: number };
  /** The pod was in this trouble before the wait began. */
  inherited: boolean;
}

function keyOf({ pod, container, kind, outlook, crashes }: Trouble): string {
  // The failed pods of a Job are attempts at the same work, so they share one key.
  const subject = pod?.status?.phase === "Failed" ? "attempts" : pod?.metadata.uid;
  return [subject, container, crashes ? "crash" : kind, outlook].join(" ");
}

/** Decides whether the trouble of a workload's pods is temporary or permanent. */
export class PodMonitor {
  /** The time between two checks. */
  readonly pauseMs: number;
  readonly #graceMs: number;
  readonly #records = new Map<string, TroubleRecord>();
  #inherits: boolean;

  /** `mayRecover`: this run has changed something that the pods depend on, but not the workload itself. */
  constructor(graceMs: number, mayRecover: boolean) {
    this.#graceMs = graceMs;
    this.#inherits = mayRecover;
    this.pauseMs = Math.min(Math.max(graceMs / LOOKS_IN_A_GRACE, SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS);
  }

  /**
   * Takes the troubles found by one check. Gives a trouble that has lasted longer than it is tolerated, if there is
   * one.
   */
  fatal(troubles: Trouble[], nowMs: number): Trouble | undefined {
    const overdue = troubles.filter((trouble) => this.#isOverdue(trouble, nowMs));
    this.#inherits = false;
    // A container without a probe counts as ready between its crashes. So a trouble is forgotten only after a whole
    // grace time without it.
    for (const [key, { last }] of this.#records) if (nowMs - last >= this.#graceMs) this.#records.delete(key);
    return overdue[0];
  }

  #isOverdue(trouble: Trouble, nowMs: number): boolean {
    const { count = 0, ranMs = 0 } = trouble.crashes ?? {};
    const known = this.#records.get(keyOf(trouble));
    // A new trouble began at some time after the previous check.
    const {
      since = nowMs - this.pauseMs,
      inherited = this.#inherits,
      crashes = { first: count, last: count },
    } = known ?? {};
    this.#records.set(keyOf(trouble), { since, last: nowMs, inherited, crashes: { ...crashes, last: count } });
    // Give a restarted container its chance. But a container that a probe keeps stopping is running again at every
    // check, so its crash count decides.
    if (!known || (trouble.retrying && count === crashes.last)) return false;

    const again = count - crashes.first;
    // Once a crash has repeated, the time for which the first attempt ran also counts as trouble.
    const lasted = nowMs - since + (again > 0 && !inherited ? ranMs : 0);
    const graces = Math.max(GRACES[trouble.outlook], inherited ? BACK_OFF_IN_GRACES : 0);
    return lasted >= (again >= FATAL_CRASHES ? 1 / 3 : graces) * this.#graceMs;
  }
}
