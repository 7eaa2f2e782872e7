import type { V1Deployment } from "@kubernetes/client-node";
import type { FieldChange } from "../kube/diff.ts";
import { messageOf } from "../kube/errors.ts";
import type { KubeObject } from "../kube/objects.ts";
import { describeTrouble, isWorkload, podsOf, podTrouble, type Workload } from "../kube/pods.ts";
import type { Readiness } from "../kube/readiness.ts";
import { readinessOf } from "./action.ts";
import { keyOf, placeOf } from "./changes.ts";
import { maskField, maskObject } from "./masking.ts";
import type { Change, ClusterId, Credential, Desired, Placed } from "./plan.ts";
import { prepare, type Prepared } from "./prepare.ts";
import { Redactor } from "./redactor.ts";
import { withSession, type RunInput, type RunOptions, type Session } from "./session.ts";
import { readinessNow } from "./waiting.ts";

export interface ShownChange extends Change {
  fields: FieldChange[];
}

/** What `reconcile` would do. No value in it is secret. */
export interface PlanReport {
  changes: ShownChange[];
  /** Workloads whose pods would be replaced. */
  restarts: Placed[];
  keyChanges: readonly string[];
  /** Steps of a rotation, and writes that are not objects of ours. */
  steps: string[];
  pending: readonly string[];
  warnings: string[];
}

export interface Health extends Placed {
  readiness: Readiness;
  /** Such as "2/2". */
  pods?: string;
  image?: string;
}

export interface StatusReport extends PlanReport {
  installed: boolean;
  version: { desired: string; live?: string } | undefined;
  health: Health[];
  credentials: readonly Credential[];
}

function planReport(session: Session, { plan, preview, snapshot }: Prepared): PlanReport {
  const redact = session.redactor.masker();
  const changes = preview.changes.map(({ cluster, ref, outcome, drifted, desired, fields }) => ({
    ...{ cluster, ref, outcome, ...(drifted && { drifted }) },
    fields: desired ? fields.map((field) => maskField(desired, field, redact)) : [],
  }));
  const restarts = changes
    .filter((change) => isWorkload(change.ref) && snapshot.peek(change))
    .filter(({ outcome, fields }) => outcome === "replaced" || fields.some(({ path }) => path[1] === "template"))
    .map(({ cluster, ref }) => ({ cluster, ref }));
  const steps = plan.stages.flatMap(({ title, waves }, index) => [
    ...(index > 0 ? [title] : []),
    ...waves.flatMap(({ task }) => (task?.writes ? [task.title] : [])),
  ]);
  const { keyChanges = [], stages } = plan;
  const pending = stages.at(-1)?.pending ?? [];
  return { changes, restarts, keyChanges, steps: [...new Set(steps)], pending, warnings: [...session.warnings] };
}

/** Each object once, as the last stage leaves it. */
function finalObjects({ preview }: Prepared): Desired[] {
  const objects = preview.stages.at(-1)?.objects.flat() ?? [];
  const applied = objects.filter(({ ownership }) => ownership !== "status" && ownership !== "borrowed");
  return [...new Map(applied.map((desired) => [keyOf(placeOf(desired)), desired])).values()];
}

async function healthOf(session: Session, { snapshot }: Prepared, desired: Desired): Promise<Health[]> {
  const ready = readinessOf(desired);
  if (!ready) return [];
  const place = placeOf(desired);
  const readiness = readinessNow(snapshot, { ...place, ready });
  const workload = isWorkload(place.ref) ? snapshot.peek<Workload>(place) : undefined;
  if (!workload) return [{ ...place, readiness }];

  const { spec, status } = workload as V1Deployment;
  const pods = place.ref.kind === "Deployment" ? `${status?.availableReplicas ?? 0}/${spec?.replicas ?? 1}` : undefined;
  const health = { ...place, readiness, pods, image: spec?.template.spec?.containers[0]?.image };
  if (readiness.state === "ready") return [health];
  const cause = await session
    .cluster(place.cluster)
    .list(podsOf(workload))
    .then((found = []) => found.map(podTrouble).flatMap((trouble) => (trouble ? [describeTrouble(trouble)] : []))[0])
    .catch(messageOf);
  const reason = session.redactor.redact([readiness.reason, cause].filter(Boolean).join("; "));
  return [{ ...health, readiness: { ...readiness, reason } }];
}

export function planRun(input: RunInput, options: RunOptions): Promise<PlanReport> {
  return withSession(input, options, async (session) => planReport(session, await prepare(session)));
}

export function readStatus(input: RunInput, options: RunOptions): Promise<StatusReport> {
  return withSession(input, options, async (session) => {
    const prepared = await prepare(session);
    const { plan, store } = prepared;
    const health = await Promise.all(finalObjects(prepared).map((desired) => healthOf(session, prepared, desired)));
    return {
      ...planReport(session, prepared),
      installed: store.inventory.length > 0,
      version: plan.version,
      health: health.flat(),
      credentials: plan.credentials ?? [],
    };
  });
}

/** The desired objects in the order of their waves. */
export function renderObjects(
  input: RunInput,
  options: RunOptions & { showSecrets: boolean },
): Promise<{ cluster: ClusterId; object: KubeObject }[]> {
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
