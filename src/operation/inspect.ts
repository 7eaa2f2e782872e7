import type { FieldChange } from "../kube/apply/diff.ts";
import type { KubeObject } from "../kube/objects.ts";
import { isWorkload } from "../kube/workloads/pods.ts";
import { keyOf, clusterRefOf } from "./run/changes.ts";
import { maskField, maskObject } from "./redaction/masking.ts";
import type { Change, ClusterName, Desired, ClusterRef } from "./plan.ts";
import { prepare, type Prepared } from "./prepare/index.ts";
import { Redactor } from "./redaction/redactor.ts";
import { withSession, type RunInput, type RunOptions, type Session } from "./run/session.ts";

export interface ShownChange extends Change {
  fields: FieldChange[];
}

/** What `reconcile` would do. No value in it is secret. */
export interface PlanReport {
  changes: ShownChange[];
  /** Workloads whose pods would be replaced. */
  restarts: ClusterRef[];
  keyChanges: readonly string[];
  /** Steps of a rotation, and writes that are not objects of ours. */
  steps: string[];
  pending: readonly string[];
  warnings: string[];
}

export interface Rendered {
  cluster: ClusterName;
  object: KubeObject;
}

export function hasWork({ changes, steps }: PlanReport): boolean {
  return steps.length > 0 || changes.some(({ outcome }) => outcome !== "unchanged");
}

export function planReport(session: Session, { plan, preview, cache }: Prepared): PlanReport {
  const redact = session.redactor.masker();
  const changes = preview.changes.map(({ cluster, ref, outcome, drifted, desired, fields }) => ({
    ...{ cluster, ref, outcome, ...(drifted && { drifted }) },
    fields: desired ? fields.map((field) => maskField(desired, field, redact)) : [],
  }));
  const restarts = changes
    .filter((change) => isWorkload(change.ref) && cache.peek(change))
    .filter(({ outcome, fields }) => outcome === "replaced" || fields.some(({ path }) => path[1] === "template"))
    .map(({ cluster, ref }) => ({ cluster, ref }));
  const steps = plan.stages.flatMap(({ title, waves, preliminary }, index) => [
    ...(index > 0 || preliminary !== undefined ? [title] : []),
    ...waves.flatMap(({ task }) => (task?.writes ? [task.title] : [])),
  ]);
  const { keyChanges = [], stages } = plan;
  const pending = stages.at(-1)?.pending ?? [];
  return { changes, restarts, keyChanges, steps: [...new Set(steps)], pending, warnings: [...session.warnings] };
}

/** Each object once, as the last stage leaves it. */
export function finalObjects({ preview }: Prepared): Desired[] {
  const objects = preview.stages.at(-1)?.objects.flat() ?? [];
  const applied = objects.filter(({ ownership }) => ownership !== "status" && ownership !== "borrowed");
  return [...new Map(applied.map((desired) => [keyOf(clusterRefOf(desired)), desired])).values()];
}

export function planRun(input: RunInput, options: RunOptions): Promise<PlanReport> {
  return withSession(input, options, async (session) => planReport(session, await prepare(session)));
}

/** The desired objects in the order of their waves. */
export function renderObjects(input: RunInput, options: RunOptions & { showSecrets: boolean }): Promise<Rendered[]> {
  return withSession(input, options, async (session) => {
    const objects = finalObjects(await prepare(session));
    const imported = new Redactor();
    imported.add(input.secrets);
    const redact = imported.masker();
    return objects.map((desired) => ({
      cluster: desired.cluster,
      object: options.showSecrets ? desired.object : maskObject(desired, redact),
    }));
  });
}
