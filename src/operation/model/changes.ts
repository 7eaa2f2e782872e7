import { refKey, refOf } from "../../kube/objects.ts";
import type { Change, Desired, Outcome, ClusterRef } from "./plan.ts";

export function keyOf({ cluster, ref }: ClusterRef): string {
  return `${cluster}/${refKey(ref)}`;
}

export function clusterRefOf({ cluster, object }: Desired): ClusterRef {
  return { cluster, ref: refOf(object) };
}

function merged(first: Outcome, then: Outcome): Outcome {
  if (then === "unchanged") return first;
  if (first === "deleted" && then !== "deleted") return "replaced";
  return first === "unchanged" || then !== "changed" ? then : first;
}

/** What happened to each object over a whole run, however often it was written. */
export class ChangeSet<Entry extends Change = Change> {
  readonly #entries = new Map<string, Entry>();

  record(entry: Entry): void {
    const key = keyOf(entry);
    const earlier = this.#entries.get(key);
    if (earlier && entry.outcome === "unchanged") return;
    const outcome = merged(earlier?.outcome ?? "unchanged", entry.outcome);
    this.#entries.set(key, { ...entry, outcome, ...(earlier?.drifted && { drifted: true }) });
  }

  get(target: ClusterRef): Entry | undefined {
    return this.#entries.get(keyOf(target));
  }

  get all(): Entry[] {
    return [...this.#entries.values()];
  }

  get writes(): Entry[] {
    return this.all.filter(({ outcome }) => outcome !== "unchanged");
  }
}

export function countOutcomes(changes: readonly Change[]): Record<Outcome, number> {
  const counts = { created: 0, changed: 0, replaced: 0, unchanged: 0, deleted: 0 };
  for (const { outcome } of changes) counts[outcome]++;
  return counts;
}
