import { bundleOf, expiryOf, fingerprint, formatTime, type Pair } from "../../pki/index.ts";
import { certificatesIn, includes, signs, workingPair } from "./material.ts";
import type { Report } from "./report.ts";
import type { ChainTable, StoredPair, LeafRow, ManagedTrust } from "./table.ts";

/**
 * - `widen`: everyone learns the new CA, while the pods keep their leaves.
 * - `switch`: the pods move to the new leaves.
 * - `narrow`: the former CAs go, now that no pod is left that uses one.
 * - `steady`: the only step where the CA stays.
 */
export type Phase = "widen" | "switch" | "narrow" | "steady";

/** A step may start once the one before has rolled out, and its old pods are gone. */
export interface TrustStep<Id extends string = string> {
  phase: Phase;
  /** What every party trusts during this step. */
  trusted: string;
  /** The part of that which goes in the end. */
  former: string;
  /** Leaves in use that stay for now, in place of the planned ones. */
  held: Partial<Record<Id, Pair>>;
}

export interface TrustPlan<Id extends string> extends Partial<Report> {
  steps: [TrustStep<Id>, ...TrustStep<Id>[]];
}

/** The CA and the leaves that the steps lead to. */
export interface Target<Id extends string> {
  ca: string;
  leaves: Partial<Record<Id, StoredPair>>;
}

export function entriesOf<Id extends string, Value>(values: Partial<Record<Id, Value>>): [Id, Value][] {
  return Object.entries(values).filter(([, value]) => value !== undefined) as [Id, Value][];
}

export function recordOf<Id extends string, Value>(entries: [Id, Value | undefined][]): Partial<Record<Id, Value>> {
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as Partial<Record<Id, Value>>;
}

/** The leaves in use that whoever trusts `ca` accepts now. One that does not work protects nobody. */
export function workingLeaves<Id extends string>(
  leaves: ChainTable<Id>["leaves"],
  ca: string | undefined,
  now: Date,
): Partial<Record<Id, Pair>> {
  const working = ({ inUse, spec }: LeafRow): Pair | undefined => workingPair(inUse, { usages: spec.usages, ca, now });
  return recordOf(entriesOf(leaves).map(([id, row]) => [id, working(row)]));
}

/** Every CA that a running pod may use. Peers are spared the restarts that giving up an expired one would take. */
function inForce({ bundles, by }: ManagedTrust, now: Date): string[] {
  const all = bundles.flatMap(certificatesIn);
  return all.filter(({ notAfter }) => by === "clients" || notAfter > now).map(({ pem }) => pem);
}

/** Whether the user's word names this fingerprint, however they spell it. */
export function confirms(confirmed: string | undefined, expected: string): boolean {
  return confirmed?.toLowerCase().replace(/^sha256:|:/g, "") === expected;
}

/** What is pending until the user agrees. `inUse` is the certificate that works meanwhile. */
function awaitedConsent({ consent }: ManagedTrust, ca: string, inUse: string | undefined): string | undefined {
  if (!consent || inUse === undefined || confirms(consent.confirmed, fingerprint(ca))) return undefined;
  const what = consent.holdsLeaves ? "former CA" : "certificate in use";
  return `${consent.request} ${fingerprint(ca)}. The ${what} expires on ${formatTime(expiryOf(inUse))}.`;
}

/** The steps from the trust in force to the target's CA alone, so that nobody meets a leaf that they do not trust. */
export function planTrust<Id extends string>(
  trust: ManagedTrust,
  rows: ChainTable<Id>["leaves"],
  { ca, leaves }: Target<Id>,
  now: Date,
): TrustPlan<Id> {
  const before = inForce(trust, now);
  const former = bundleOf(...before.filter((pem) => !includes(ca, pem)));
  const alone = { trusted: ca, former: "", held: {} };
  const acceptedBy = (bundle: string | undefined): boolean =>
    entriesOf(leaves).every(([id, { crt }]) => rows[id]?.exportedOnly || signs(bundle, crt));
  if (before.length === 0 || (former === "" && acceptedBy(trust.agreed ?? bundleOf(...before)))) {
    return { steps: [{ ...alone, phase: "steady" }] };
  }

  const both = { trusted: bundleOf(...before, ca), former };
  const change: TrustStep<Id> = { ...both, phase: "switch", held: {} };
  const narrow: TrustStep<Id> = { ...alone, phase: "narrow" };
  const held = workingLeaves(rows, both.trusted, now);
  const working = entriesOf(held).map(([, pair]) => pair);
  // A state may have been put back, so its word that all trust the CA counts only if a live leaf bears it out.
  const widened = acceptedBy(trust.agreed) && working.some(({ crt }) => signs(ca, crt));
  // Clients would wait in vain for pods whose leaf does not work.
  const nothingToKeep = trust.by === "clients" && working.length === 0;
  const holdsLeaves = trust.consent?.holdsLeaves;
  const stillValid = certificatesIn(former).findLast(({ notAfter }) => notAfter > now)?.pem;
  const last = holdsLeaves ? awaitedConsent(trust, ca, stillValid) : undefined;
  const [ending, pending] = last ? [[], [last]] : [[narrow], undefined];
  if (widened || nothingToKeep || trust.widensInPlace)
    return { steps: [change, ...ending], ...(pending && { pending }) };

  const widen: TrustStep<Id> = { ...both, phase: "widen", held };
  const awaited = holdsLeaves ? undefined : awaitedConsent(trust, ca, working[0]?.crt);
  if (awaited) return { steps: [widen], pending: [awaited] };
  return { steps: [widen, change, ...ending], ...(pending && { pending }) };
}
