import type { FieldChange } from "../../kube/apply/diff.ts";
import type { KubeObject } from "../../kube/objects.ts";
import { isWorkload } from "../../kube/workloads/pods.ts";
import { keyOf, clusterRefOf } from "../model/changes.ts";
import { withoutProvisionalFingerprints } from "../keys/provisional.ts";
import { maskField, maskObject } from "../redaction/masking.ts";
import { describeLoss } from "../model/loss.ts";
import type { Change, ClusterName, Desired, ClusterRef } from "../model/plan.ts";
import { prepare, type Prepared } from "../prepare/index.ts";
import { dryRun, type DryRun } from "../prepare/dry-run.ts";
import { tasksOf } from "../prepare/preview.ts";
import { hidingShortValues } from "../redaction/sourced.ts";
import { withSession, type RunInput, type RunOptions, type Session } from "../session/session.ts";
import type { Effect } from "../model/effect.ts";
import { isWriting } from "../tasks/run.ts";

export interface ShownChange extends Change {
  fields: FieldChange[];
  /** For Groundwork's own state, whose fields are never shown: what the change is for. */
  reason?: string;
}

/** What `reconcile` would do. No value in it is secret. */
export interface PlanReport {
  changes: ShownChange[];
  /** Workloads whose pods would be replaced. */
  restarts: ClusterRef[];
  keyChanges: readonly string[];
  /** The titles of a rotation's stages, and of the tasks that write. */
  steps: string[];
  /** Every write of those steps. */
  effects: Effect[];
  /** What would be destroyed or looks like an accident, as text for a person. */
  losses: string[];
  /** Only with losses: the code that allows them, and whether it was given. */
  confirmation?: { code: string; given: boolean };
  /** What the API servers were asked. `status` asks nothing, and has no such field. */
  dryRun?: DryRun;
  pending: readonly string[];
  warnings: string[];
}

export interface Rendered {
  cluster: ClusterName;
  object: KubeObject;
}

export function hasPendingChanges({ changes, steps, losses }: PlanReport): boolean {
  return steps.length + losses.length > 0 || changes.some(({ outcome }) => outcome !== "unchanged");
}

function stateReason({ plan: { version, keyChanges = [] }, preview, store }: Prepared): string {
  const listed = store.inventory.map(keyOf).sort().join();
  const listsOthers = preview.stages.some(({ owned }) => owned.map(keyOf).sort().join() !== listed);
  const records = [
    ...(version && version.desired !== version.live ? [`the version ${version.desired}`] : []),
    ...(keyChanges.length > 0 ? ["the changes to keys and certificates"] : []),
    ...(listsOthers ? ["the list of Groundwork's objects"] : []),
  ];
  return `Groundwork's own state. It records ${new Intl.ListFormat("en-GB").format(records) || "what this run has done"}.`;
}

export function planReport(session: Session, prepared: Prepared): PlanReport {
  const { plan, preview, cache, losses, store } = prepared;
  const redact = hidingShortValues(session.input, session.redactor.masker());
  const changes = preview.changes.map(({ cluster, ref, outcome, drifted, desired, fields }) => ({
    cluster,
    ref,
    outcome,
    ...(drifted && { drifted }),
    ...(outcome !== "unchanged" && keyOf({ cluster, ref }) === keyOf(store.place) && { reason: stateReason(prepared) }),
    fields: desired ? fields.map((field) => maskField(desired, field, redact)) : [],
  }));
  const restarts = changes
    .filter((change) => isWorkload(change.ref) && cache.peek(change))
    .filter(({ outcome, fields }) => outcome === "replaced" || fields.some(({ path }) => path[1] === "template"))
    .map(({ cluster, ref }) => ({ cluster, ref }));
  const steps = preview.stages.flatMap((one, index) => [
    ...(index > 0 || one.stage.preliminary !== undefined ? [one.stage.title] : []),
    ...tasksOf([one]).flatMap((task) => (isWriting(task) ? task.title : [])),
  ]);
  const { keyChanges = [], stages } = plan;
  const planned = stages.map(({ state }) => state);
  const pending = withoutProvisionalFingerprints(stages.at(-1)?.pending ?? [], planned, store.current?.state);
  const effects = tasksOf(preview.stages).flatMap((task) => task.effects ?? []);
  return {
    changes,
    restarts,
    keyChanges,
    steps: [...new Set(steps)],
    effects: [...new Map(effects.map((effect) => [JSON.stringify(effect), effect])).values()],
    losses: losses.list.map((loss) => redact(describeLoss(loss))),
    confirmation: losses.code === undefined ? undefined : { code: losses.code, given: losses.confirmed !== undefined },
    pending,
    warnings: [...session.warnings],
  };
}

/** Each object once, as the last stage leaves it. */
export function finalObjects({ preview }: Prepared): Desired[] {
  const objects = preview.stages.at(-1)?.objects.flat() ?? [];
  const applied = objects.filter(({ ownership }) => ownership !== "status" && ownership !== "borrowed");
  return [...new Map(applied.map((desired) => [keyOf(clusterRefOf(desired)), desired])).values()];
}

/** A plan without a dry run, for a command that only reads. */
export function compareRun(input: RunInput, options: RunOptions): Promise<PlanReport> {
  return withSession(input, options, async (session) => planReport(session, await prepare(session)));
}

export function planRun(input: RunInput, options: RunOptions): Promise<PlanReport> {
  return withSession(input, options, async (session) => {
    const prepared = await prepare(session);
    const { tried, notTried } = await dryRun(session, prepared);
    const redact = hidingShortValues(input, session.redactor.masker());
    const shown = notTried.map((entry) => ({ ...entry, reason: redact(entry.reason) }));
    return { ...planReport(session, prepared), dryRun: { tried, notTried: shown } };
  });
}

/** The desired objects in the order of their waves. */
export function renderObjects(input: RunInput, options: RunOptions & { showSecrets: boolean }): Promise<Rendered[]> {
  return withSession(input, options, async (session) => {
    const objects = finalObjects(await prepare(session));
    const redact = hidingShortValues(input, session.imported.masker());
    return objects.map((desired) => {
      const { cluster, eventual: object = desired.object } = desired;
      return { cluster, object: options.showSecrets ? object : maskObject({ ...desired, object }, redact) };
    });
  });
}
