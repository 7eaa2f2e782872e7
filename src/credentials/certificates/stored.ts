// How a state keeps a whole chain, where the CA's key and the next leaves lie in no other Secret.
// These types are a stored format. A new field's absence must mean what it meant before.
import { bundleOf, fingerprint } from "../../pki/index.ts";
import type { Given, StoredCertificate, StoredPair } from "./table.ts";
import type { TrustStep } from "./trust.ts";

/** A CA with the leaf that pods serve, and any others that it has signed. */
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

/** Whether we have issued `current` to take the place of what the user's Secret holds, or held a moment ago. */
export function awaitsWriteBack<One extends StoredCertificate>(current: One | undefined, given: Given): current is One {
  if (!given.secret || !current?.replaces) return false;
  return [current.replaces, fingerprint(current.crt)].includes(fingerprint(given.crt));
}

/** A user's CA key is kept only until it has been written back. */
export function storable<Whole extends Chain>(chain: Whole): Whole {
  const { key: _theirs, ...ca } = chain.ca;
  return chain.ca.origin === "supplied" && !chain.ca.replaces ? { ...chain, ca } : chain;
}

/** What to store as `previous` on the way that begins with `first`. */
export function previousChain<Whole extends Chain>(first: TrustStep, inUse: Whole, stored: Whole | undefined): Whole {
  const chain = first.phase === "widen" ? inUse : (stored ?? inUse);
  return { ...chain, ca: { ...chain.ca, crt: bundleOf(chain.ca.crt, first.former) } };
}

/** Once the user's Secrets hold what we issued for them, it is theirs like any other. */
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

/** Every CA that its clients must trust. */
export function servedTrust({ current, previous }: StoredChain<Chain>): string {
  return bundleOf(previous?.ca.crt, current.ca.crt);
}
