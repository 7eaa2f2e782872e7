import { PkiError, attempt, fingerprint, issueAuthority, normalisePair } from "../../pki/index.ts";
import { authorityFindings, isNotYetValidUserCertificate, leftAlone, readOnlyReason } from "./checks.ts";
import { includes, isValidAt, signs } from "./material.ts";
import { authorityRenewal, neededLeaves, describeRenewal, type Renewal } from "./renewal.ts";
import { fault, hasFaults, type Finding, type Report } from "./report.ts";
import type { PlanContext } from "./rotation.ts";
import { awaitsWriteBack } from "./stored.ts";
import type { AuthorityRow, ChainTable, Given, StoredCertificate } from "./table.ts";

const LEAF_NOT_REPLACEABLE = "Groundwork may not replace its serving certificate";

export interface AuthorityPlan extends Partial<Report> {
  ca: StoredCertificate;
}

/**
 * Whether we may replace all of the CA's leaves. We may not replace an inline leaf, or a leaf that someone else
 * manages.
 */
function canReplaceLeaves(table: ChainTable): boolean {
  return neededLeaves(table).every(({ given }) => !given || readOnlyReason(given) === undefined);
}

/** Why we may not replace a given CA; undefined if we may. */
function unreplaceableReason(table: ChainTable, given: Given): string | undefined {
  const { managed, infrastructure = [] } = table.authority;
  const readOnly = readOnlyReason(given);
  if (readOnly) return readOnly;
  if (!managed) return "its block does not set managed: true";
  if (!given.key) return "its Secret has no key";
  if (infrastructure.some((bundle) => includes(bundle, given.crt))) return "it is also the CA of a cluster or of etcd";
  return canReplaceLeaves(table) ? undefined : LEAF_NOT_REPLACEABLE;
}

/** Whether a run replaces the CA when it grows old. */
export function renewsAuthority(table: ChainTable): boolean {
  const { given, replacesGiven } = table.authority;
  return given
    ? replacesGiven === "whenDue" && unreplaceableReason(table, given) === undefined
    : canReplaceLeaves(table);
}

async function issue({ name, spec }: AuthorityRow, now: Date, renewal?: Renewal): Promise<AuthorityPlan> {
  if (!spec) throw new Error(`the ${name} is neither given nor ours to make`);
  return {
    ca: { ...(await issueAuthority(spec, now)), origin: "generated" },
    keyChanges: [describeRenewal(name, renewal)],
  };
}

function notRotated({ name, replacesGiven }: AuthorityRow, given: Given, because: string): Finding[] {
  if (replacesGiven === undefined) return [];
  if (replacesGiven === "whenDue") return [leftAlone(given, because)];
  const message = `the ${name} is yours, so the rotation keeps it and replaces only the certificates that it signed`;
  return [{ severity: "warn", path: given.path, message }];
}

async function planGiven(table: ChainTable, given: Given, context: PlanContext): Promise<AuthorityPlan> {
  const { authority } = table;
  const { now, rotation } = context;
  const replacing = async (renewal: Renewal): Promise<AuthorityPlan> => {
    const { ca, keyChanges } = await issue(authority, now, renewal);
    return { ca: { ...ca, origin: "supplied", replaces: fingerprint(given.crt) }, keyChanges };
  };
  if (awaitsWriteBack(authority.current, given)) {
    const { current } = authority;
    const renewal = isValidAt(current.crt, now) ? undefined : authorityRenewal(table, current, context);
    return renewal ? replacing(renewal) : { ca: current };
  }

  const theirs = unreplaceableReason(table, given);
  const renewable = renewsAuthority(table) && !isNotYetValidUserCertificate(given, now);
  const leaves = neededLeaves(table);
  const pins = leaves.some((row) => signs(given.crt, row.given?.crt));
  const leafValidityMs = Math.max(0, ...leaves.map((row) => (row.given ? 0 : row.spec.validityMs)));
  const findings = [
    ...authorityFindings(given, { now, renewable, pins, leafValidityMs }),
    ...(theirs && rotation?.requested ? notRotated(authority, given, theirs) : []),
  ];
  const replaceable = renewable || (!theirs && rotation?.requested);
  const renewal = replaceable && !hasFaults(findings) ? authorityRenewal(table, given, context) : undefined;
  if (renewal) return { ...(await replacing(renewal)), findings };
  return { ca: { crt: given.crt, key: given.key, origin: "supplied" }, findings };
}

/**
 * Plans the CA that must sign every leaf in the end. If our stored CA is damaged, the run is refused: we never replace
 * it silently.
 */
export async function planAuthority(table: ChainTable, context: PlanContext): Promise<AuthorityPlan> {
  const { name, given, current, adopts, path = [] } = table.authority;
  if (given) return planGiven(table, given, context);
  if (!current) return issue(table.authority, context.now);

  const damage = adopts ? undefined : attempt(() => normalisePair({ crt: current.crt, key: current.key ?? "" }));
  if (damage instanceof PkiError) {
    const message = `The stored ${name} cannot be used (${damage.message}). Restore it from a backup, or delete it so that a new CA is generated.`;
    return { ca: current, findings: [fault(undefined, message)] };
  }
  const renewal = authorityRenewal(table, current, context);
  if (!renewal) return { ca: current };
  if (canReplaceLeaves(table)) return issue(table.authority, context.now, renewal);
  const message = `is left alone although ${renewal.because}: ${LEAF_NOT_REPLACEABLE}`;
  return { ca: current, findings: [{ severity: "warn", path, message }] };
}
