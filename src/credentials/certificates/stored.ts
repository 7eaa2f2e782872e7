// How the state keeps a whole chain, if no other Secret holds the CA's key and the next leaves. These types are a
// stored format: when you add a field, its absence must keep the former meaning.
import { bundleOf, fingerprint } from "../../pki/index.ts";
import type { Given, StoredCertificate, StoredPair } from "./table.ts";
import type { TrustStep } from "./trust.ts";

/** A certificate chain: a CA, the leaf that pods serve, and any other leaves that the CA has signed. */
export interface Chain {
  ca: StoredCertificate;
  tls: StoredPair;
}

export interface StoredChain<Whole extends Chain> {
  current: Whole;
  /** During a change of CA: what pods may still serve. Its `ca.crt` is a bundle of every former CA. */
  previous?: Whole;
  /** Both CAs are trusted everywhere, and pods move to `current`. */
  switched?: boolean;
}

/**
 * Whether we issued `current` for the user's Secret, and that Secret still holds the old certificate or has just
 * received `current`.
 */
export function awaitsWriteBack<One extends StoredCertificate>(current: One | undefined, given: Given): current is One {
  if (!given.secret || !current?.replaces) return false;
  return [current.replaces, fingerprint(current.crt)].includes(fingerprint(given.crt));
}

/**
 * The chain as it may be stored. The key of a user's CA is stored only until it has been written to the user's Secret.
 */
export function storable<Whole extends Chain>(chain: Whole): Whole {
  const { key: _theirs, ...ca } = chain.ca;
  return chain.ca.origin === "supplied" && !chain.ca.replaces ? { ...chain, ca } : chain;
}

/** What to store as `previous` during a change of CA that begins with the step `first`. */
export function previousChain<Whole extends Chain>(first: TrustStep, inUse: Whole, stored: Whole | undefined): Whole {
  const chain = first.phase === "widen" ? inUse : (stored ?? inUse);
  return { ...chain, ca: { ...chain.ca, crt: bundleOf(chain.ca.crt, first.former) } };
}

/**
 * The state after the user's Secrets have received what we issued for them. Those certificates are now simply the
 * user's.
 */
export function writtenBack<Whole extends Chain>(stored: StoredChain<Whole>): StoredChain<Whole> {
  if (stored.previous) return stored;
  const slots = Object.entries(stored.current).filter(([, held]) => held !== undefined) as [
    string,
    StoredCertificate,
  ][];
  const plain = Object.fromEntries(slots.map(([slot, { replaces: _done, ...held }]) => [slot, held]));
  return { current: storable({ ...stored.current, ...plain }) };
}

/** The chain that pods were last given. */
export function servedChain<Whole extends Chain>({ current, previous, switched }: StoredChain<Whole>): Whole {
  return previous && !switched ? previous : current;
}

/** Every CA that the server's clients must trust. */
export function servedTrust({ current, previous }: StoredChain<Chain>): string {
  return bundleOf(previous?.ca.crt, current.ca.crt);
}
