import type { V1Secret } from "@kubernetes/client-node";
import type { Live } from "../../../kube/objects.ts";
import type { Credential } from "../../../operation/plan.ts";
import { PkiError, attempt, bundleOf, fingerprint, leafProblems, normalisePair } from "../../../pki/index.ts";
import { parseCertificate, type Pair } from "../../../pki/index.ts";
import { ensureLeaf, storedPair } from "../../common/ensure.ts";
import type { Leaf } from "./leaves.ts";
import type { TrustStep } from "./trust.ts";

export type SecretGetter = (leaf: Pick<Leaf, "cluster" | "ref">) => Live<V1Secret> | undefined;

export interface SignedLeaf extends Leaf {
  /** `crt` is the leaf followed by its CA. */
  pair: Pair;
  credentials: Credential[];
  keyChanges: string[];
}

/** The Secret's certificate and key, if they can be read and fit each other. */
export function workingPair(secret: Live<V1Secret> | undefined): Pair | undefined {
  const { crt = "", key = "" } = storedPair(secret);
  return attempt(() => normalisePair({ crt, key })) instanceof PkiError ? undefined : { crt, key };
}

/** Keeps or replaces leaves. Asked twice for the same leaf, it gives the same key. */
export class CertificateRotator {
  readonly #signed = new Map<string, Promise<SignedLeaf>>();
  readonly #with: { caPair: Pair; secretGetter: SecretGetter; retired: readonly string[]; now: Date };

  constructor(using: { caPair: Pair; secretGetter: SecretGetter; retired: readonly string[]; now: Date }) {
    this.#with = using;
  }

  /** The leaf as it must be during that step, or in the end. */
  async sign(leaf: Leaf, step?: TrustStep): Promise<SignedLeaf> {
    const key = JSON.stringify(leaf);
    const signing = this.#signed.get(key) ?? this.#ensure(leaf);
    this.#signed.set(key, signing);
    const signed = await signing;
    if (!step?.holdsLeaves) return signed;

    const { secretGetter, now } = this.#with;
    const pair = workingPair(secretGetter(leaf));
    const works = (crt: string) =>
      leaf.spec.usages.every((usage) => leafProblems(crt, { usage, ca: step.trusted, now }).length === 0);
    return pair && works(pair.crt) ? { ...signed, pair } : signed;
  }

  async #ensure(leaf: Leaf): Promise<SignedLeaf> {
    const { caPair, secretGetter, retired, now } = this.#with;
    const secret = secretGetter(leaf);
    const working = workingPair(secret);
    const { pair, credentials, keyChanges } = await ensureLeaf({
      name: `${leaf.id === "agentClient" ? "agent" : leaf.ref.name} certificate`,
      current: storedPair(secret),
      spec: leaf.spec,
      ca: caPair,
      now,
      force: working && retired.includes(fingerprint(working.crt)) ? "a rotation was requested" : undefined,
    });
    const crt = bundleOf(parseCertificate(pair.crt).pem, caPair.crt);
    return { ...leaf, pair: { crt, key: pair.key }, credentials, keyChanges };
  }
}
