import type { LabelSelector } from "../../../../schemas/gardener/types.ts";
import type { FieldPath, Findings } from "../../../imports/findings.ts";

export function checkSelector(selector: LabelSelector | undefined, path: FieldPath, findings: Findings): void {
  for (const [index, { operator, values = [] }] of (selector?.matchExpressions ?? []).entries()) {
    const compares = operator === "In" || operator === "NotIn";
    if (compares === values.length > 0) continue;
    findings.error(
      [...path, "matchExpressions", index, "values"],
      `must ${compares ? "not be empty" : "be absent"} with the operator ${operator}`,
    );
  }
}
