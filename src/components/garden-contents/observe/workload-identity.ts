import { lacksIssuer, NEEDS_ISSUER, SECURITY_VERSION } from "../../../gardener-api/index.ts";
import { valueAt } from "../../../imports/index.ts";
import { describeRef, groupOf, refOf, type KubeObject } from "../../../kube/index.ts";
import type { ObserveContext } from "../../../operation/index.ts";
import type { Settings } from "../settings.ts";

const KIND = "WorkloadIdentity";

function needsIssuer(object: KubeObject): boolean {
  const { apiVersion, kind } = object;
  if (kind === KIND) return groupOf(apiVersion) === groupOf(SECURITY_VERSION);
  if (kind === "CredentialsBinding") return valueAt(object, ["credentialsRef", "kind"]) === KIND;
  return kind === "BackupBucket" && valueAt(object, ["spec", "credentialsRef", "kind"]) === KIND;
}

/** Reports each object that would get no token. */
export async function checkIssuer(
  { contents, landscape }: Settings,
  { cluster, forecast, findings }: ObserveContext<unknown>,
): Promise<void> {
  const needing = contents.filter(({ object }) => needsIssuer(object));
  if (needing.length === 0) return;
  if (!(await lacksIssuer(cluster("garden"), { forecast, isImported: landscape?.hasIssuer }))) return;
  for (const { object, path } of needing) findings.error(path, `${describeRef(refOf(object))} ${NEEDS_ISSUER}`);
}
