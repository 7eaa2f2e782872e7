// How the state keeps the CAs that we generated, where the user manages the trust. This is a stored format.
import { fingerprint, type Pair } from "../../pki/index.ts";
import type { ChainPlan } from "./chain.ts";
import type { StoredCertificate } from "./table.ts";

export interface GeneratedSigners {
  /** Kept here as well as in its Secret, because a replacement for a lost CA would not be trusted. */
  signer: Pair;
  /** Goes on signing until the hosted API server trusts `signer`. */
  previous?: Pair;
  /** The fingerprints of every CA that we have generated. */
  fingerprints: string[];
}

function pairOf({ crt, key }: StoredCertificate): Pair | undefined {
  return key ? { crt, key } : undefined;
}

/** What to store after this plan. While the user supplies a CA, our own CA stays stored as it is. */
export function signersToStore(
  { ca, signer }: ChainPlan,
  before: GeneratedSigners | undefined,
): GeneratedSigners | undefined {
  const own = pairOf(ca);
  if (!own || ca.origin === "supplied") return before;
  const fingerprints = [...new Set([...(before?.fingerprints ?? []), fingerprint(ca.crt)])];
  return { signer: own, ...(signer.crt !== ca.crt && { previous: pairOf(signer) }), fingerprints };
}
