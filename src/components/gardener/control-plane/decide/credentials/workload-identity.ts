import { planSigningKey, signingKeyRecord, type Report, type SigningKeys } from "../../../../../credentials/index.ts";
import { flagOf } from "../../../../../kube/index.ts";
import { addFindings } from "../../../../../operation/index.ts";
import { SIGNING_KEY_FLAG } from "../../observe/live-keys.ts";
import { RECORD_NAME, type GardenRecord } from "../../record.ts";
import type { WorkloadIdentityState } from "../../state.ts";
import type { DecideContext } from "../context.ts";

const NAMES = {
  key: "workload-identity key",
  field: "gardenerAPIServer.componentConfiguration.workloadIdentity.signingKey",
  formerExport: "formerWorkloadIdentityKeys",
  record: RECORD_NAME,
};

function recordedIn(record: GardenRecord | undefined): Partial<SigningKeys> {
  return { key: record?.workloadIdentityKey, former: record?.formerWorkloadIdentityKeys };
}

export function workloadIdentityRecord(
  keys: SigningKeys,
  signs: boolean,
  before: GardenRecord | undefined,
): Pick<GardenRecord, "workloadIdentityKey" | "formerWorkloadIdentityKeys"> {
  const { key, former } = signingKeyRecord(keys, signs, recordedIn(before));
  return { workloadIdentityKey: key, formerWorkloadIdentityKeys: former };
}

/** If the imports name no issuer, the issuer comes from the same source as the key. */
export async function decideWorkloadIdentity(
  context: DecideContext,
): Promise<{ state: WorkloadIdentityState; report: Report }> {
  const { settings, observed, restored, findings } = context;
  const { record, liveKeys, deployments } = observed;
  const stored = observed.state?.workloadIdentity;
  const { keys, fromExports, report } = await planSigningKey({
    names: NAMES,
    given: settings.workloadIdentityKey,
    stored,
    live: liveKeys.workloadIdentityKey,
    restored: restored && { key: restored.workloadIdentityKey, former: restored.formerWorkloadIdentityKeys },
    record: recordedIn(record),
    usedBy: flagOf(deployments.apiserver, SIGNING_KEY_FLAG) === undefined ? undefined : "running API server",
  });
  addFindings(findings, report.findings);
  if (!keys) throw new Error(`the ${NAMES.key} was neither planned nor refused`);

  const { issuer } = settings.imports.gardenerAPIServer.componentConfiguration.workloadIdentity;
  const found = stored ? stored.adoptedIssuer : (fromExports ? restored : liveKeys)?.issuer;
  return {
    state: {
      key: keys.key,
      adoptedIssuer: issuer === undefined ? found : undefined,
      ...(keys.former && { former: keys.former }),
    },
    report,
  };
}
