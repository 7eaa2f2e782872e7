import type { PlatformChanges } from "../../kube/apply/compare.ts";
import { formatFieldPath } from "../../kube/apply/diff.ts";
import { formatSteps } from "../../kube/apply/field-sets.ts";
import { CONTESTED } from "../../kube/marks.ts";
import type { ClusterRef } from "../plan.ts";
import type { Session } from "../run/session.ts";

// These name fields and no values, which may be secret.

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
