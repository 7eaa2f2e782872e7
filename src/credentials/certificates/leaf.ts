import { PkiError, fingerprint, issueLeaf, parseCertificate, type LeafSpec } from "../../pki/index.ts";
import { isNotYetValidUserCertificate, leafFindings, leftAlone, readOnlyReason } from "./checks.ts";
import { isValidAt, signs, workingPair } from "./material.ts";
import { leafRenewal, describeRenewal, type Renewal } from "./renewal.ts";
import { fault, hasFaults, type Report } from "./report.ts";
import type { PlanContext } from "./rotation.ts";
import { awaitsWriteBack } from "./stored.ts";
import type { FieldPath, Given, StoredCertificate, StoredPair, LeafRow } from "./table.ts";

export interface LeafPlan extends Partial<Report> {
  /** Absent if there can be none. */
  leaf?: StoredPair;
}

export interface Signer {
  ca: Pick<StoredCertificate, "crt" | "key">;
  /** The field that the error names if the CA cannot sign. */
  path?: FieldPath;
  /** The CA that must have signed a leaf from the user. It differs from `ca` while we replace the CA. */
  ofGiven?: string;
}

function kept({ crt, key, origin = "generated", replaces }: Partial<StoredCertificate> = {}): StoredPair | undefined {
  return crt && key ? { crt, key, origin, ...(replaces && { replaces }) } : undefined;
}

function successorSpec({ spec, mustCover }: LeafRow, before: string | undefined): LeafSpec {
  if (!mustCover || before === undefined) return spec;
  const { dnsNames, ipAddresses } = parseCertificate(before);
  return {
    ...spec,
    dnsNames: [...(spec.dnsNames ?? []), ...dnsNames],
    ipAddresses: [...(spec.ipAddresses ?? []), ...ipAddresses],
  };
}

async function issue(row: LeafRow, { ca, path }: Signer, renewal: Renewal, now: Date): Promise<LeafPlan> {
  const spec = successorSpec(row, (row.given ?? row.current)?.crt);
  try {
    const pair = await issueLeaf(spec, { crt: ca.crt, key: ca.key ?? "" }, now);
    return { leaf: { ...pair, origin: "generated" }, keyChanges: [describeRenewal(row.name, renewal)] };
  } catch (error) {
    if (!(error instanceof PkiError)) throw error;
    return { findings: [fault(path, error.message)] };
  }
}

async function planGiven(row: LeafRow, given: Given, signer: Signer, context: PlanContext): Promise<LeafPlan> {
  const { ca, ofGiven } = signer;
  const { now, rotation } = context;
  const current = kept(row.current);
  const succeeded = awaitsWriteBack(current, given);
  if (succeeded && !leafRenewal(row, current, ca.crt, context)) return { leaf: current };

  const theirs = readOnlyReason(given) ?? (ca.key && ofGiven ? undefined : "its CA's key is not known");
  const renewable = !theirs && !isNotYetValidUserCertificate(given, now);
  // If the leaf's CA has expired and is being replaced, do not report that as a fault of the leaf.
  const outlived = ofGiven !== undefined && ofGiven !== ca.crt && !isValidAt(ofGiven, now) && signs(ofGiven, given.crt);
  const demands = { ca: succeeded || outlived ? undefined : ofGiven, names: row.mustCover, now, renewable };
  const findings = [
    ...row.spec.usages.flatMap((usage) => leafFindings(given, { ...demands, usage })),
    ...(theirs && rotation?.requested ? [leftAlone(given, theirs)] : []),
  ];
  const renewal = renewable && !hasFaults(findings) ? leafRenewal(row, given, ca.crt, context) : undefined;
  if (!renewal) return { leaf: kept({ crt: given.crt, key: given.key, origin: "supplied" }), findings };
  const { leaf, ...report } = await issue(row, signer, renewal, now);
  return { ...report, leaf: leaf && { ...leaf, origin: "supplied", replaces: fingerprint(given.crt) } };
}

/**
 * Plans the leaf that a program should end up with. `planChain` calls this. Call it directly only for a leaf whose
 * names were not known earlier.
 */
export async function planLeaf(row: LeafRow, signer: Signer, context: PlanContext): Promise<LeafPlan> {
  const { given, current, spec, exportedOnly } = row;
  const { ca, path = [] } = signer;
  if (given) return planGiven(row, given, signer, context);
  const renewal = leafRenewal(row, current, ca.crt, context);
  if (!renewal) return { leaf: kept(current) };
  if (ca.key) return issue(row, signer, renewal, context.now);

  const leaf = workingPair(current, { usages: spec.usages, ca: ca.crt, now: context.now }) && kept(current);
  if (exportedOnly) return { leaf };
  const message = `has no key, so the serving certificate cannot be issued although ${renewal.because}; add the key, or supply tls`;
  return { leaf, findings: [{ severity: leaf ? "warn" : "error", path, message }] };
}
