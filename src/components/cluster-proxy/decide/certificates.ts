import { planRotation, signs, storedPair } from "../../../credentials/index.ts";
import type { AuthorityRow, ChainPlan, LeafRow, Report, TrustStep } from "../../../credentials/index.ts";
import type { Findings } from "../../../imports/index.ts";
import { requireChain, requireLeaf } from "../../../operation/index.ts";
import { bundleOf, fingerprint, parseCertificate, parseCertificates, type Pair } from "../../../pki/index.ts";
import type { LiveProxy } from "../observe/index.ts";
import type { Settings } from "../settings/index.ts";
import type { State } from "../state.ts";
import type { Leaf, LeafId } from "../settings/leaves.ts";
import { selfSigner } from "./self-signer.ts";

export interface Certificates extends Pick<ChainPlan<LeafId>, "steps">, Pick<Report, "credentials" | "keyChanges"> {
  /** The CA that signs every leaf once the plan has run. */
  signer: Pair;
  /** The Secrets whose leaves this signer has signed, whoever wrote them. */
  adopts: Leaf[];
  stateAt(step: TrustStep<LeafId>): State;
  /** The leaf followed by its CA. Its names may be new, since a load balancer gets its address during the run. */
  sign(leaf: Leaf, step: TrustStep<LeafId>): Promise<Pair>;
}

function leafRow({ id, name, spec }: Leaf, { leafSecrets }: LiveProxy): LeafRow {
  const live = storedPair(leafSecrets[id]);
  return { name, spec, current: live, inUse: live };
}

/** A signer that we made stays in the state, and the one that it replaced is recognised as ours. */
function remembered(
  { given, current }: AuthorityRow,
  signer: Pair,
  known: string[] = [],
): Pick<State, "generated" | "known"> {
  if (given?.crt === signer.crt) return { known };
  const ours = [given ?? current ?? signer, signer].map(({ crt }) => fingerprint(crt));
  return { generated: signer, known: [...new Set([...known, ...ours])] };
}

/** Planned before anything is written, so that a signer that may not sign these names is found in time. */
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
  // Asked twice for the same names, it must give the same key.
  const signed = new Map<string, Pair | undefined>(leaves.map((leaf) => [JSON.stringify(leaf), chain.leaves[leaf.id]]));
  return {
    ...chain,
    signer,
    adopts: leaves.filter(({ id }) => signs(signer.crt, rows.get(id)?.current?.crt)),
    stateAt: ({ phase, trusted }) => ({
      ...remembered(authority, signer, state?.known),
      suppliedIn: !settings.inlineSigner && signerSecret.theirs ? signerSecret.ref.name : undefined,
      rotationId: rotation.id,
      retired: rotation.retired ?? [],
      trusted,
      signing: phase === "widen" ? state?.signing : fingerprint(signer.crt),
      agent: proxy.agent,
    }),
    async sign(leaf, { held }) {
      const order = JSON.stringify(leaf);
      const pair = signed.get(order) ?? (await requireLeaf(leafRow(leaf, proxy), signer, { now, rotation })).pair;
      signed.set(order, pair);
      return held[leaf.id] ?? { crt: bundleOf(parseCertificate(pair.crt).pem, signer.crt), key: pair.key };
    },
  };
}
