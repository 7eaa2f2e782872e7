import { algorithmOf, formatTime, leafProblems, leafRenewAt } from "../../pki/index.ts";
import { parseCertificate, renewAt, reissueReason } from "../../pki/index.ts";
import type { AuthoritySpec, Pair } from "../../pki/index.ts";
import { isRetired, REQUESTED, type PlanContext } from "./rotation.ts";
import type { ChainTable, LeafRow } from "./table.ts";

const PAST_RENEWAL_TIME = "it is past 80% of its life";

/** Why a certificate is replaced. */
export interface Renewal {
  verb: string;
  /** Completes "… because". */
  because: string;
}

export function describeRenewal(name: string, renewal: Renewal | undefined): string {
  return !renewal || renewal.verb === "Issue"
    ? `Issue the ${name}`
    : `${renewal.verb} the ${name}, because ${renewal.because}`;
}

function keyAlgorithmMismatch(crt: string, { keyAlgorithm }: Partial<AuthoritySpec> = {}): string | undefined {
  const differs = keyAlgorithm && algorithmOf(parseCertificate(crt).publicKey) !== keyAlgorithm;
  return differs ? `its key is not ${keyAlgorithm}` : undefined;
}

function unfitReason({ spec, mustCover }: LeafRow, crt: string, ca: string, context: PlanContext): string | undefined {
  const { now } = context;
  const [problem] = spec.usages.flatMap((usage) => leafProblems(crt, { usage, ca, names: mustCover, now }));
  if (problem) return problem.kind === "signer" ? "its CA changes" : problem.message;
  if (isRetired(crt, context)) return REQUESTED;
  return now >= (leafRenewAt(crt, ca) ?? Infinity) ? PAST_RENEWAL_TIME : keyAlgorithmMismatch(crt, spec);
}

/** Why the leaf must be replaced. Undefined if it can stay under this CA. */
export function leafRenewal(
  row: LeafRow,
  leaf: Partial<Pair> | undefined,
  ca: string,
  context: PlanContext,
): Renewal | undefined {
  if (!leaf?.crt || !leaf.key) return { verb: "Issue", because: "there is none" };
  if (row.mustCover) {
    const because = unfitReason(row, leaf.crt, ca, context);
    return because === undefined ? undefined : { verb: "Renew", because };
  }
  const reason = reissueReason(leaf, row.spec, { crt: ca }, context.now);
  if (reason) return { verb: reason.kind === "due" ? "Renew" : "Replace", because: reason.message };
  return isRetired(leaf.crt, context) ? { verb: "Replace", because: REQUESTED } : undefined;
}

/** The leaves that pods depend on. */
export function neededLeaves({ leaves }: ChainTable): LeafRow[] {
  return Object.values(leaves).filter((row): row is LeafRow => row !== undefined && !row.exportedOnly);
}

/**
 * Why the CA must be replaced. Undefined if it can stay. A CA that does not work is replaced even during another
 * rotation.
 */
export function authorityRenewal(
  table: ChainTable,
  ca: Partial<Pair> & { crt: string },
  context: PlanContext,
): Renewal | undefined {
  const { authority, trust } = table;
  const { now, rotation } = context;
  const { notBefore, notAfter } = parseCertificate(ca.crt);
  const inSteps = (because: string): Renewal => ({
    verb: trust.by === "user" ? "Issue a successor to" : "Rotate",
    because,
  });
  const leafIsDue = (row: LeafRow): boolean =>
    !row.given && leafRenewal(row, row.current, ca.crt, context) !== undefined;

  // With clients, even an expired CA is replaced in steps. Otherwise it is replaced at once.
  if (now > notAfter && trust.by === "clients") return inSteps(`it expired on ${formatTime(notAfter)}`);
  if (now > notAfter) return { verb: "Replace", because: "it has expired" };
  if (now < notBefore) return { verb: "Replace", because: `it is not valid before ${formatTime(notBefore)}` };
  if (!ca.key && authority.keyLost) return inSteps("the state is older than it, and its key is not known");
  if (!ca.key && neededLeaves(table).some(leafIsDue)) {
    return inSteps("its certificate must be renewed, and its key is not known");
  }
  if (rotation?.blocked) return undefined;
  if (rotation?.requested) return inSteps(REQUESTED);
  const because = now >= renewAt(ca.crt) ? PAST_RENEWAL_TIME : keyAlgorithmMismatch(ca.crt, authority.spec);
  return because === undefined ? undefined : inSteps(because);
}
