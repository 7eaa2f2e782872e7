import { formatFieldPath } from "../../kube/apply/diff.ts";
import type { LiveLease } from "../../kube/lease.ts";
import { MANAGED_BY } from "../../kube/marks.ts";
import type { ObjectMeta } from "../../kube/objects.ts";
import { isWorkload } from "../../kube/workloads/pods.ts";
import type { Change } from "../model/plan.ts";
import type { PlannedChange } from "../prepare/preview.ts";
import { countOutcomes, keyOf } from "../model/changes.ts";
import type { Session } from "../session/session.ts";
import type { DoneEffect } from "../model/effect.ts";
import { encodeRuns, HISTORY, runsIn, type RecordedChange, type Run } from "./record.ts";

const MOST = {
  changes: 40,
  effects: 64,
  fields: 3,
  steps: 10,
  characters: 300,
  errorCharacters: 900,
  originCharacters: 100,
};

/** What an operation adds to the history, apart from its session's changes. */
export interface RunNotes {
  operation: Run["operation"];
  /** Default: the version of the previous run. */
  version?: string;
  planned?: readonly PlannedChange[];
  keyChanges?: readonly string[];
  pending?: readonly string[];
}

function shortened(text: string, most = MOST.characters): string {
  return text.length > most ? `${text.slice(0, most - 1)}…` : text;
}

function recordedChanges(
  session: Session,
  { planned = [] }: RunNotes,
  mask: (text: string) => string,
): RecordedChange[] {
  const fieldsOf = new Map(planned.map((change) => [keyOf(change), change.fields]));
  // If not all changes fit, deletions, repairs and restarts are kept first.
  const weight = ({ drifted, ref, outcome }: Change): number =>
    outcome === "deleted" ? 2 : Number(drifted === true || isWorkload(ref));
  const listed = session.changes.writes.toSorted((a, b) => weight(b) - weight(a)).slice(0, MOST.changes);
  return listed.map(({ cluster, ref, outcome, drifted }) => {
    const differing = outcome === "changed" ? fieldsOf.get(keyOf({ cluster, ref })) : undefined;
    const fields = differing?.slice(0, MOST.fields).map(({ path }) => shortened(mask(formatFieldPath(path)), 100));
    return { cluster, ref: { ...ref, name: mask(ref.name) }, outcome, drifted, fields };
  });
}

function recordedEffects({ effects }: Session, mask: (text: string) => string): DoneEffect[] {
  // If not all effects fit, deletions are kept first.
  const byWeight = effects.all.toSorted((a, b) => Number(b.action === "delete") - Number(a.action === "delete"));
  const kept = new Set(byWeight.slice(0, MOST.effects));
  const listed = effects.all.filter((effect) => kept.has(effect));
  return listed.map((effect) => ({ ...effect, ref: { ...effect.ref, name: mask(effect.ref.name) } }));
}

/**
 * A run's own entry in the history. It is sent with each write of the Lease, so that even a killed run leaves an entry.
 */
export class Journal {
  readonly holder: string;
  readonly #session: Session;
  #begun: { notes: RunNotes; at: Date } | undefined;
  #ending: Pick<Run, "result" | "error"> = { result: "interrupted" };

  constructor(session: Session, holder: string) {
    this.#session = session;
    this.holder = holder;
  }

  /** A run without notes gets no entry. Later notes replace earlier ones. */
  note(notes: RunNotes | undefined): void {
    this.#begun = notes && { notes, at: this.#begun?.at ?? this.#session.now() };
  }

  succeed(): void {
    this.#ending = { result: "succeeded" };
  }

  fail(error: unknown): void {
    this.#ending = { result: "failed", error: shortened(this.#session.failure(error).message, MOST.errorCharacters) };
  }

  /** Undefined for as long as the run has written nothing. */
  entry(lease: LiveLease | undefined): Run | undefined {
    const { changes, tasks, effects, redactor, origin } = this.#session;
    if (!this.#begun || changes.writes.length + tasks.size + effects.all.length === 0) return undefined;
    const { notes, at } = this.#begun;
    const mask = redactor.masker();
    const texts = (all: readonly string[]): string[] => all.slice(0, MOST.steps).map((text) => shortened(mask(text)));
    return {
      time: at.toISOString(),
      seconds: Math.max(0, Math.round((+this.#session.now() - +at) / 1000)),
      holder: this.holder,
      commit: origin.commit && shortened(mask(origin.commit), MOST.originCharacters),
      person: origin.person && shortened(mask(origin.person), MOST.originCharacters),
      operation: notes.operation,
      version: notes.version ?? (notes.operation === "reconcile" ? undefined : runsIn(lease)[0]?.version),
      ...this.#ending,
      summary: countOutcomes(changes.all),
      changes: recordedChanges(this.#session, notes, mask),
      effects: recordedEffects(this.#session, mask),
      steps: texts([...tasks, ...(notes.keyChanges ?? [])]),
      pending: texts(notes.pending ?? []),
    };
  }

  /** The labels and annotations for the next write of this Lease. */
  marks(lease: LiveLease | undefined): Pick<ObjectMeta, "labels" | "annotations"> {
    const own = this.entry(lease);
    const earlier = lease?.metadata.annotations?.[HISTORY];
    // A history that this run cannot read may come from a newer release. It stays until there is an entry to add.
    const text = own ? encodeRuns([own, ...runsIn(lease).filter(({ holder }) => holder !== own.holder)]) : earlier;
    return text === undefined ? {} : { labels: { [MANAGED_BY]: "groundwork" }, annotations: { [HISTORY]: text } };
  }
}
