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

/** One step of a change of CA. It may start once the previous step has rolled out and the old pods are gone. */
export interface TrustStep<Id extends string = string> {
  phase: Phase;
  /** What every party trusts during this step. */
  trusted: string;
  /** The CAs in `trusted` that the last step removes. */
  former: string;
  /** The leaves that pods keep during this step, in place of the new ones. */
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

/** The leaves in use that a party that trusts `ca` accepts now. A leaf that does not work is not worth keeping. */
export function workingLeaves<Id extends string>(
  leaves: ChainTable<Id>["leaves"],
  ca: string | undefined,
  now: Date,
): Partial<Record<Id, Pair>> {
  const working = ({ inUse, spec }: LeafRow): Pair | undefined => workingPair(inUse, { usages: spec.usages, ca, now });
  return recordOf(entriesOf(leaves).map(([id, row]) => [id, working(row)]));
}

/**
 * Every CA that a running pod may use. For peers, expired CAs are left out, because removing them in steps would
 * restart the pods for nothing.
 */
function inForce({ bundles, by }: ManagedTrust, now: Date): string[] {
  const all = bundles.flatMap(certificatesIn);
  return all.filter(({ notAfter }) => by === "clients" || notAfter > now).map(({ pem }) => pem);
}

/** Whether the user confirmed this fingerprint. Letter case, colons and the prefix `sha256:` are ignored. */
export function confirms(confirmed: string | undefined, expected: string): boolean {
  return confirmed?.toLowerCase().replace(/^sha256:|:/g, "") === expected;
}

/** The entry for `pending` until the user confirms the new CA. `inUse` is the certificate that works until then. */
function pendingConfirmation({ consent }: ManagedTrust, ca: string, inUse: string | undefined): string | undefined {
  if (!consent || inUse === undefined || confirms(consent.confirmed, fingerprint(ca))) return undefined;
  const what = consent.holdsLeaves ? "former CA" : "certificate in use";
  return `${consent.request} ${fingerprint(ca)}. The ${what} expires on ${formatTime(expiryOf(inUse))}.`;
}

/**
 * Plans the steps from the CAs that are trusted now to the target's CA alone. In no step does anyone meet a leaf that
 * they do not trust.
 */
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
  // The state may come from a backup. So believe that everyone trusts the new CA only if a live leaf is signed by that
  // CA.
  const widened = acceptedBy(trust.agreed) && working.some(({ crt }) => signs(ca, crt));
  // If no leaf in use works, the pods cannot get ready with those leaves, so the step `widen` would never end.
  const nothingToKeep = trust.by === "clients" && working.length === 0;
  const holdsLeaves = trust.consent?.holdsLeaves;
  const stillValid = certificatesIn(former).findLast(({ notAfter }) => notAfter > now)?.pem;
  const last = holdsLeaves ? pendingConfirmation(trust, ca, stillValid) : undefined;
  const ending = last ? [] : [narrow];
  const pending = last ? [last] : undefined;
  if (widened || nothingToKeep || trust.widensInPlace)
    return { steps: [change, ...ending], ...(pending && { pending }) };

  const widen: TrustStep<Id> = { ...both, phase: "widen", held };
  const awaited = holdsLeaves ? undefined : pendingConfirmation(trust, ca, working[0]?.crt);
  if (awaited) return { steps: [widen], pending: [awaited] };
  return { steps: [widen, change, ...ending], ...(pending && { pending }) };
}
