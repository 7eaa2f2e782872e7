import { describeRef, type ObjectRef } from "../../kube/objects.ts";
import { judge, staleReason, type Observation } from "../model/evidence.ts";

/**
 * Gives the plan with each check judged by its evidence. A check that has failed, or whose evidence is stale, will not
 * recover while a run waits, so every command warns about it.
 */
export function withJudgedChecks<Plan extends { checks?: readonly (Observation & { ref: ObjectRef })[] }>(
  plan: Plan,
  now: Date,
  warn: (text: string) => void,
): Plan {
  const checks = plan.checks?.map((check) => {
    const readiness = judge(check, now);
    const isStale = check.evidence?.at !== undefined && staleReason(check.evidence, now) !== undefined;
    if (readiness.state === "failed" || (readiness.state === "waiting" && isStale))
      warn(`${describeRef(check.ref)}: ${readiness.reason}`);
    return { ...check, readiness };
  });
  return { ...plan, checks };
}
