import { planRotation, signs, storedPair } from "../../../credentials/index.ts";
import type { AuthorityRow, ChainPlan, LeafRow, Report, TrustStep } from "../../../credentials/index.ts";
import type { Findings } from "../../../imports/index.ts";
import { requireChain, requireLeaf } from "../../../operation/index.ts";
import { bundleOf, fingerprint, parseCertificate, parseCertificates, type Pair } from "../../../pki/index.ts";
import type { LiveProxy } from "../observe/index.ts";
import type { Settings } from "../settings/index.ts";
import type { Leaf, LeafId } from "../settings/leaves.ts";
import type { State } from "../state.ts";
import { selfSigner } from "./self-signer.ts";

export interface Certificates extends Pick<ChainPlan<LeafId>, "steps">, Pick<Report, "credentials" | "keyChanges"> {
  /** The CA that signs every leaf once the plan has run. */
  signer: Pair;
  /** The leaves that this signer has signed. Their Secrets are adopted, whoever wrote them. */
  adopts: Leaf[];
  stateAt(step: TrustStep<LeafId>): State;
  /**
   * Returns the leaf's certificate followed by its CA. The leaf may have a name that was not planned, because a load
   * balancer gets its address during the run.
   */
  sign(leaf: Leaf, step: TrustStep<LeafId>): Promise<Pair>;
}

function leafRow({ id, name, spec }: Leaf, { leafSecrets }: LiveProxy): LeafRow {
  const live = storedPair(leafSecrets[id]);
  return { name, spec, current: live, inUse: live };
}

/**
 * The state's fields for the signer. A generated signer is stored, and the fingerprint of the signer that it replaced
 * is remembered as ours.
 */
function signerState(
  { given, current }: AuthorityRow,
  signer: Pair,
  known: string[] = [],
): Pick<State, "generated" | "known"> {
  if (given?.crt === signer.crt) return { known };
  const ours = [given ?? current ?? signer, signer].map(({ crt }) => fingerprint(crt));
  return { generated: signer, known: [...new Set([...known, ...ours])] };
}

/** Runs before the first write, so that a signer that may not sign these names is refused in time. */
export async function planCertificates(
  settings: Settings,
  proxy: LiveProxy,
  leaves: readonly Leaf[],
  { now, findings }: { now: Date; findings: Findings },
): Promise<Certificates> {
  const { state, signerSecret } = proxy;
  const authority = selfSigner(settings, proxy, findings);
  const rows = new Map(leaves.map((leaf) => [leaf.id, leafRow(leaf, proxy)]));
  const stored = state ? parseCertificates(state.trusted).map(({ pem }) => pem) : [];
  const request = { ...settings.rotation, id: settings.rotation.id || undefined };
  const rotation = planRotation(request, {
    id: state ? state.rotationId : request.id,
    fresh: !state,
    changingCA: stored.length > 1,
    leaves: { live: [...rows.values()].map(({ current }) => current?.crt), retired: state?.retired },
  });
  const agreed = stored.find((pem) => fingerprint(pem) === state?.signing);
  const trust = { by: "peers", bundles: [proxy.trusted, state?.trusted], agreed } as const;
  const chain = await requireChain<LeafId>(
    { authority, leaves: Object.fromEntries(rows), trust },
    { findings, now, rotation },
  );

  const signer = { crt: chain.ca.crt, key: chain.ca.key ?? "" };
  // A cache, so that a second request for the same names gets the same key.
  const signed = new Map<string, Pair | undefined>(leaves.map((leaf) => [JSON.stringify(leaf), chain.leaves[leaf.id]]));
  return {
    ...chain,
    signer,
    adopts: leaves.filter(({ id }) => signs(signer.crt, rows.get(id)?.current?.crt)),
    stateAt: ({ phase, trusted }) => ({
      ...signerState(authority, signer, state?.known),
      suppliedIn: !settings.inlineSigner && signerSecret.isForeign ? signerSecret.ref.name : undefined,
      rotationId: rotation.id,
      retired: rotation.retired ?? [],
      trusted,
      signing: phase === "widen" ? state?.signing : fingerprint(signer.crt),
      agent: proxy.agent,
    }),
    async sign(leaf, { held }) {
      const cacheKey = JSON.stringify(leaf);
      const pair = signed.get(cacheKey) ?? (await requireLeaf(leafRow(leaf, proxy), signer, { now, rotation })).pair;
      signed.set(cacheKey, pair);
      return held[leaf.id] ?? { crt: bundleOf(parseCertificate(pair.crt).pem, signer.crt), key: pair.key };
    },
  };
}
