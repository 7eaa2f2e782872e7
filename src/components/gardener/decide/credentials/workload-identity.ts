import { createPrivateKey, createPublicKey } from "node:crypto";
import { describeRef } from "../../../../kube/objects.ts";
import { Refusal } from "../../../../operation/refusal.ts";
import { generateKey } from "../../../../pki/index.ts";
import { SIGNING_KEY_FLAG } from "../../observe/former/keys.ts";
import { flagOf } from "../../observe/installation.ts";
import { RECORD, shortFingerprint, type GardenRecord } from "../../state/record.ts";
import type { WorkloadIdentityState } from "../../state/index.ts";
import type { DecideContext } from "../context.ts";

const FIELD = "gardenerAPIServer.componentConfiguration.workloadIdentity.signingKey";

export function publicKeyOf(key: string): string {
  try {
    return createPublicKey(key).export({ type: "spki", format: "pem" }).toString();
  } catch {
    throw new Refusal(
      "The workload-identity key of the running installation is not a PEM private key. Supply it in the imports.",
    );
  }
}

function keyFingerprint(key: string): string {
  return shortFingerprint(publicKeyOf(key));
}

function isPrivateKey(text: string): boolean {
  try {
    return createPrivateKey(text).type === "private";
  } catch {
    return false;
  }
}

/** By fingerprint, each in the spelling that comes first. */
function ringOf(keys: readonly (string | undefined)[]): Map<string, string> {
  const ring = new Map<string, string>();
  for (const key of new Set(keys)) {
    if (key === undefined) continue;
    const fingerprint = keyFingerprint(key);
    if (!ring.has(fingerprint)) ring.set(fingerprint, key);
  }
  return ring;
}

function recordedIn(record: GardenRecord | undefined): string[] {
  return [...(record?.formerWorkloadIdentityKeys ?? []), record?.workloadIdentityKey ?? []].flat();
}

/** What the record says of these keys. A lost one stays in it. */
export function workloadIdentityRecord(
  { key, former = [] }: WorkloadIdentityState,
  signs: boolean,
  before: GardenRecord | undefined,
): Pick<GardenRecord, "workloadIdentityKey" | "formerWorkloadIdentityKeys"> {
  const current = keyFingerprint(key);
  const others = [...new Set([...recordedIn(before), ...former.map(keyFingerprint)])].filter((one) => one !== current);
  return {
    workloadIdentityKey: signs ? current : undefined,
    formerWorkloadIdentityKeys: others.length > 0 ? others : undefined,
  };
}

async function firstKey({ observed: { deployments, record }, keyChanges }: DecideContext): Promise<string> {
  const inUse = flagOf(deployments.apiserver, SIGNING_KEY_FLAG) !== undefined;
  if (inUse || record?.workloadIdentityKey) {
    const witness = inUse ? "The running API server" : `The garden's ${describeRef(RECORD)}`;
    throw new Refusal(
      `${witness} says that tokens were signed with a workload-identity key, which is missing here. ` +
        `Paste the last exports into the import restoreFrom, or give a key in ${FIELD}.`,
    );
  }
  keyChanges.push("Generate the workload-identity key");
  return generateKey();
}

/** Generated once, and replaced only by the imports. Every other key that a source holds is kept as a former one. */
export async function decideWorkloadIdentity(deciding: DecideContext): Promise<WorkloadIdentityState> {
  const { settings, observed, restored, findings, keyChanges } = deciding;
  const { record, liveKeys } = observed;
  const stored = observed.state?.workloadIdentity;
  const { workloadIdentityKey: imported, imports } = settings;
  // What is no key can be written over, once there is one to write.
  const live = [liveKeys.workloadIdentityKey].find((text) => text && (!(stored ?? imported) || isPrivateKey(text)));
  const seen = ringOf([...(stored?.former ?? []), stored?.key]);
  const others = [live, restored?.workloadIdentityKey, ...(restored?.formerWorkloadIdentityKeys ?? [])];
  const ring = ringOf([...seen.values(), ...others]);

  // If the record names a key that the state has never seen, the state is the older one.
  const recorded = record?.workloadIdentityKey ?? "";
  const newer = seen.has(recorded) ? undefined : ring.get(recorded);
  const found = newer ?? stored?.key ?? live ?? restored?.workloadIdentityKey;
  const replaces = imported && found && keyFingerprint(imported) !== keyFingerprint(found);
  if (replaces) {
    keyChanges.push(
      "Replace the workload-identity key with the imported one; relying parties must learn the new public key",
    );
  }
  const key = replaces ? imported : (found ?? imported ?? (await firstKey(deciding)));
  const current = keyFingerprint(key);
  const former = [...ring].filter(([fingerprint]) => fingerprint !== current);

  const rivals = ringOf([live, restored?.workloadIdentityKey]);
  for (const fingerprint of rivals.keys()) {
    if (imported || fingerprint === current || seen.has(fingerprint)) continue;
    findings.warn(
      [],
      `The live Secret or restoreFrom holds another workload-identity key (${fingerprint}) than the one that signs. ` +
        `It is kept in the export formerWorkloadIdentityKeys; to sign with it, give it in ${FIELD}.`,
    );
  }
  for (const fingerprint of recordedIn(record).filter((one) => one !== current && !ring.has(one))) {
    findings.warn(
      [],
      `The workload-identity key ${fingerprint} is lost: the garden's ${describeRef(RECORD)} names it, but these exports ` +
        "will lack it. It may still be in the exports of an earlier run: paste those into the import restoreFrom.",
    );
  }

  const issuerImported = imports.gardenerAPIServer.componentConfiguration.workloadIdentity.issuer !== undefined;
  const source = stored ? { issuer: stored.adoptedIssuer } : live || !found ? liveKeys : restored;
  return {
    key,
    adoptedIssuer: issuerImported ? undefined : source?.issuer,
    ...(former.length > 0 && { former: former.map(([, text]) => text) }),
  };
}
