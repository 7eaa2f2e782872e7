import type { AdmissionControllerConfig } from "../../../../../../schemas/gardener/types.ts";
import type { FieldPath, Findings } from "../../../../../imports/index.ts";

const RBAC_GROUP = "rbac.authorization.k8s.io";

/** Also fills in the API group of a User or Group, without which the admission controller exits. */
export function checkResourceLimits(
  configuration: AdmissionControllerConfig["server"]["resourceAdmissionConfiguration"],
  path: FieldPath,
  findings: Findings,
): void {
  for (const [index, { size, count }] of (configuration?.limits ?? []).entries()) {
    if (size === undefined && count === undefined) findings.error([...path, "limits", index], "needs size or count");
  }
  for (const [index, subject] of (configuration?.unrestrictedSubjects ?? []).entries()) {
    const report = (field: string, message: string) =>
      findings.error([...path, "unrestrictedSubjects", index, field], `${message} for a ${subject.kind}`);
    if (subject.kind === "ServiceAccount") {
      if (!subject.namespace) report("namespace", "is required");
      if (subject.apiGroup) report("apiGroup", "must be absent");
    } else {
      subject.apiGroup ||= RBAC_GROUP;
      if (subject.namespace) report("namespace", "must be absent");
      if (subject.apiGroup !== RBAC_GROUP) report("apiGroup", `must be ${RBAC_GROUP}`);
    }
  }
}
