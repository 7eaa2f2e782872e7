// The history is stored in an annotation of the Lease. It therefore needs no extra right or write, and is not stored
// with the keys.
import { isFields } from "../../kube/json.ts";
import type { KubeObject } from "../../kube/objects.ts";
import type { RunOrigin } from "../model/origin.ts";
import type { Change, Outcome } from "../model/plan.ts";
import type { DoneEffect } from "../model/effect.ts";

export const HISTORY = "groundwork/history";

const MOST_RUNS = 20;
/** Each renewal of the Lease sends the whole history. */
const MOST_BYTES = 32 * 1024;

export interface RecordedChange extends Change {
  /** The paths of the first few fields that differed, without their values. */
  fields?: string[];
}

/** One run that wrote. No text in it holds a secret value. */
export interface Run extends RunOrigin {
  /** When the run took the Lease, by the cluster's clock. */
  time: string;
  seconds: number;
  holder: string;
  operation: "reconcile" | "delete" | "backup";
  version?: string;
  /** A run is stored as `interrupted` until it ends, and is read as `running` while it holds the Lease. */
  result: "succeeded" | "failed" | "interrupted" | "running";
  error?: string;
  summary: Record<Outcome, number>;
  /** May list fewer objects than `summary` counts: large and old entries are trimmed. */
  changes: RecordedChange[];
  /** The writes of the steps. Absent in the runs of release 0.2.0. */
  effects?: DoneEffect[];
  /** What was done to keys and certificates, and the titles of the tasks that wrote. */
  steps: string[];
  pending: string[];
}

const isText = (value: unknown): boolean => typeof value === "string";
const areTexts = (value: unknown): boolean => Array.isArray(value) && value.every(isText);

function isChange(value: unknown): boolean {
  return isFields(value) && isFields(value.ref) && isText(value.outcome) && areTexts(value.fields ?? []);
}

function isRun(value: unknown): value is Run {
  if (!isFields(value)) return false;
  const { time, holder, operation, result, version = "", error = "", summary, changes, steps, pending } = value;
  const { effects = [], commit = "", person = "" } = value;
  return (
    areTexts([time, holder, operation, result, version, error, commit, person]) &&
    [steps, pending].every(areTexts) &&
    isFields(summary) &&
    Array.isArray(changes) &&
    changes.every(isChange) &&
    Array.isArray(effects) &&
    effects.every((effect) => isFields(effect) && isFields(effect.ref) && isText(effect.action))
  );
}

/**
 * The runs that a Lease or an Event holds, newest first. Damaged entries are skipped, because no run depends on them.
 */
export function runsIn(object: KubeObject | undefined): Run[] {
  try {
    const stored: unknown = JSON.parse(object?.metadata.annotations?.[HISTORY] ?? "[]");
    return Array.isArray(stored) ? stored.filter(isRun) : [];
  } catch {
    return [];
  }
}

/** Encodes the runs within the size limit. The oldest runs first lose their lists of objects, and are then dropped. */
export function encodeRuns(runs: readonly Run[]): string {
  const kept = runs.slice(0, MOST_RUNS);
  const text = JSON.stringify(kept);
  if (Buffer.byteLength(text) <= MOST_BYTES) return text;
  const oldest = kept.findLastIndex(({ changes, effects = [] }) => changes.length + effects.length > 0);
  if (oldest < 1) return encodeRuns(kept.slice(0, -1));
  return encodeRuns(kept.map((run, index) => (index === oldest ? { ...run, changes: [], effects: [] } : run)));
}

/** Such as "by runner_7_5c1e09ab, for alice, from commit 4f2a9c1d03be". */
export function describeOrigin({ holder, person, commit }: Run): string {
  const shortCommit = commit?.replace(/^([0-9a-f]{12})[0-9a-f]+$/, "$1");
  return [`by ${holder}`, person && `for ${person}`, commit && `from commit ${shortCommit}`].filter(Boolean).join(", ");
}

/** Such as "2 created, 1 changed". */
export function describeWrites({ summary }: Run): string {
  const outcomes = (["created", "changed", "replaced", "deleted"] as const).filter((outcome) => summary[outcome] > 0);
  return outcomes.map((outcome) => `${summary[outcome]} ${outcome}`).join(", ") || "no object";
}
