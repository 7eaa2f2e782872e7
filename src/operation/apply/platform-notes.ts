import type { PlatformChanges } from "../../kube/apply/compare.ts";
import { formatFieldPath } from "../../kube/apply/diff.ts";
import { formatSteps } from "../../kube/apply/field-sets.ts";
import { hasStatus } from "../../kube/errors.ts";
import { CONTESTED } from "../../kube/marks.ts";
import { isWorkload } from "../../kube/workloads/pods.ts";
import type { ClusterRef } from "../model/plan.ts";
import type { Session } from "../session/session.ts";
import { userAdvice } from "../waiting/remedy.ts";

// What a run reports about changes that the platform makes. It names fields but never their values, which may be
// secret.

/** Reports the fields that admission changed in an object that was just written. */
export function reportAdmissionChanges(session: Session, place: ClusterRef, platform?: PlatformChanges): void {
  const fields = platform?.admitted.map(({ path }) => formatFieldPath(path)) ?? [];
  if (fields.length === 0) return;
  session.reporter.info(`${session.describe(place)} was adjusted by the cluster in ${fields.join(", ")}`);
}

export function warnAboutControllers(session: Session, place: ClusterRef, platform?: PlatformChanges): void {
  for (const { entry, steps } of platform?.insisted ?? []) {
    session.warn(
      `${session.describe(place)} keeps the ${formatSteps(steps)} of the field manager ${entry.manager}, which set it ` +
        `again after Groundwork had repaired it. To get our value back, stop that program and remove the annotation ${CONTESTED}.`,
    );
  }
}

/** Adds a remedy to the error if a policy has refused a workload because of its pods' user id. */
export function withAdvice(session: Session, { ref }: ClusterRef, error: unknown): unknown {
  if (!isWorkload(ref) || !hasStatus(error, 400, 403, 422)) return error;
  const advice = userAdvice(error.detail, session.component.advice?.withoutFixedUser);
  return advice ? new Error(`${error.message}\n${advice}, and run again.`, { cause: error }) : error;
}
