// How a state keeps our own signers, where only the user can change what is trusted. This is a stored format.
import { fingerprint, type Pair } from "../../pki/index.ts";
import type { ChainPlan } from "./chain.ts";
import type { StoredCertificate } from "./table.ts";

export interface GeneratedSigners {
  /** Also here, and not only in its Secret: a replacement for a lost one would not be trusted. */
  signer: Pair;
  /** Goes on signing until the hosted API server trusts `signer`. */
  previous?: Pair;
  /** Of every signer that we have made. */
  fingerprints: string[];
}

function pairOf({ crt, key }: StoredCertificate): Pair | undefined {
  return key ? { crt, key } : undefined;
}

/** What to store after this plan. While a supplied signer goes before ours, ours stays as it is. */
export function generatedAfter(
  { ca, signer }: ChainPlan,
  before: GeneratedSigners | undefined,
): GeneratedSigners | undefined {
  const own = pairOf(ca);
  if (!own || ca.origin === "supplied") return before;
  const fingerprints = [...new Set([...(before?.fingerprints ?? []), fingerprint(ca.crt)])];
  return { signer: own, ...(signer.crt !== ca.crt && { previous: pairOf(signer) }), fingerprints };
}
