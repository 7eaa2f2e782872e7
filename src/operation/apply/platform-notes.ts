import type { PlatformChanges } from "../../kube/apply/compare.ts";
import { formatFieldPath } from "../../kube/apply/diff.ts";
import { formatSteps } from "../../kube/apply/field-sets.ts";
import { hasStatus } from "../../kube/errors.ts";
import { CONTESTED } from "../../kube/marks.ts";
import { isWorkload } from "../../kube/workloads/pods.ts";
import type { ClusterRef } from "../model/plan.ts";
import type { Session } from "../session/session.ts";
import { userAdvice } from "../waiting/remedy.ts";

// What a run tells of the platform. It names fields, and none of their values, which may be secret.

/** For an object that was just written. */
export function tellOfAdmission(session: Session, place: ClusterRef, platform?: PlatformChanges): void {
  const fields = platform?.admitted.map(({ path }) => formatFieldPath(path)) ?? [];
  if (fields.length === 0) return;
  session.reporter.info(`${session.describe(place)} was adjusted by the cluster in ${fields.join(", ")}`);
}

export function warnOfControllers(session: Session, place: ClusterRef, platform?: PlatformChanges): void {
  for (const { entry, steps } of platform?.insisted ?? []) {
    session.warn(
      `${session.describe(place)} keeps the ${formatSteps(steps)} of the field manager ${entry.manager}, which set it ` +
        `again after a repair. To have it repaired, stop that program and remove the annotation ${CONTESTED}.`,
    );
  }
}

/** A policy may refuse the workload itself for the user id of its pods. */
export function withAdvice(session: Session, { ref }: ClusterRef, error: unknown): unknown {
  if (!isWorkload(ref) || !hasStatus(error, 400, 403, 422)) return error;
  const advice = userAdvice(error.detail, session.component.advice?.withoutFixedUser);
  return advice ? new Error(`${error.message}\n${advice}, and run again.`, { cause: error }) : error;
}
