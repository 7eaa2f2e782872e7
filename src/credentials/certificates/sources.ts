// The state may be lost, or older than the cluster. These functions choose between the state, the live objects and the
// exports.
import { includes, signs, workingPair } from "./material.ts";
import type { Chain, StoredChain } from "./stored.ts";
import type { ManagedTrust } from "./table.ts";

export interface Sources<Whole extends Chain> {
  stored: StoredChain<Whole> | undefined;
  /** Whether the state remembers this certificate as one that we made or adopted, at any time. */
  remembers(crt: string): boolean;
  /** The leaf in the pods' Secret, and as `ca` the bundle that their clients trust. */
  live: Partial<Whole>;
  /** Earlier exports, the most trusted first. */
  exported: readonly Partial<Whole>[];
}

export interface Recovered<Whole extends Chain> {
  /** What a plan starts from. */
  current: Partial<Whole>;
  /** The stored chain. Absent if it is outdated. */
  stored: StoredChain<Whole> | undefined;
  /** The CA has changed since the state was written. Using the state would bring back a CA that was retired. */
  outdated: boolean;
  live: Partial<Whole>;
}

function isWhole<Whole extends Chain>(chain: Partial<Whole> | undefined): chain is Whole {
  return chain?.ca !== undefined && chain.tls !== undefined;
}

/** The chain that has replaced the stored chain, if there is one. */
function newerChain<Whole extends Chain>(
  { current, previous }: StoredChain<Whole>,
  { remembers, live, exported }: Sources<Whole>,
): Partial<Whole> | undefined {
  const isNew = ({ tls }: Whole): boolean =>
    !remembers(tls.crt) && ![current, previous].some((known) => signs(known?.ca.crt, tls.crt));
  const trusted = [live, ...exported].filter(isWhole).find(({ tls }) => signs(live.ca?.crt, tls.crt));
  return trusted && isNew(trusted) ? trusted : undefined;
}

/** Fills in a CA's missing key from another source, together with any leaves that no live Secret holds. */
function completed<Whole extends Chain>(chain: Partial<Whole>, others: readonly Partial<Whole>[]): Partial<Whole> {
  const { ca, tls } = chain;
  // In the middle of a rotation, the live bundle holds further CAs beside the leaf's own.
  const isSame = (crt: string): boolean => crt === ca?.crt || (includes(ca?.crt, crt) && signs(crt, tls?.crt));
  const holder = others.find((other) => other.ca?.key && isSame(other.ca.crt));
  if (!ca || ca.key || !holder?.ca) return chain;
  const own = Object.fromEntries(Object.entries(chain).filter(([, held]) => held !== undefined));
  return { ...holder, ...own, ca: { ...ca, crt: holder.ca.crt, key: holder.ca.key } };
}

/**
 * Finds a server's current chain: in the state unless that is outdated, else in the live objects, else in the exports.
 */
export function recoverChain<Whole extends Chain>(sources: Sources<Whole>): Recovered<Whole> {
  const { live, exported } = sources;
  const newer = sources.stored && newerChain(sources.stored, sources);
  const stored = newer ? undefined : sources.stored;
  const candidates = [newer, stored?.current, live.tls ? live : undefined, ...exported, live];
  const current = completed(candidates.find((chain) => chain?.ca) ?? {}, [live, ...exported]);
  return { current, stored, outdated: newer !== undefined, live };
}

/**
 * The chain that the running pods serve, or else a chain that their clients would accept, with the bundles that are
 * trusted now.
 */
export function chainInUse<Whole extends Chain>(
  { current, stored, live }: Recovered<Whole>,
  now: Date,
): { inUse: Whole | undefined } & Pick<ManagedTrust, "bundles" | "agreed"> {
  const { previous, switched } = stored ?? {};
  const known = (switched ? [current, previous] : [previous, current]).filter(isWhole);
  const mounted: Partial<Whole>[] = [
    ...known.filter(({ tls }) => tls.crt === live.tls?.crt),
    ...[...known, live].filter(({ ca }) => signs(ca?.crt, live.tls?.crt)).map((chain) => ({ ...chain, tls: live.tls })),
  ];
  const candidates = [...mounted, ...known].filter(isWhole);
  const accepted = ({ tls }: Whole): boolean =>
    workingPair(tls, { usages: ["serverAuth"], ca: live.ca?.crt, now }) !== undefined;
  const inUse = candidates.find(accepted) ?? candidates[0];
  const chains = [live, previous, known[0], candidates[0], inUse];
  return { inUse, bundles: chains.map((chain) => chain?.ca?.crt), agreed: inUse?.ca.crt };
}
