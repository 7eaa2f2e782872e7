import type { V1LabelSelector } from "@kubernetes/client-node";
import type { FieldPath, Findings } from "../findings.ts";

export function checkSelector(selector: V1LabelSelector | undefined, path: FieldPath, findings: Findings): void {
  checkRequirements(selector?.matchExpressions, path, findings);
}

/** Checks the `matchExpressions` of the selector at `path`. */
export function checkRequirements(
  requirements: { operator: string; values?: string[] }[] | undefined,
  path: FieldPath,
  findings: Findings,
): void {
  for (const [index, { operator, values = [] }] of (requirements ?? []).entries()) {
    const compares = operator !== "Exists" && operator !== "DoesNotExist";
    if (compares === values.length > 0) continue;
    findings.error(
      [...path, "matchExpressions", index, "values"],
      `must ${compares ? "not be empty" : "be absent"} with the operator ${operator}`,
    );
  }
}
