import type { V1Secret } from "@kubernetes/client-node";
import { parseDuration } from "../../imports/duration.ts";
import { secretText } from "../../kube/secret-data.ts";
import type { Credential } from "../../operation/plan.ts";
import { Refusal } from "../../operation/refusal.ts";
import { PkiError, algorithmOf, attempt, expiryOf, issueAuthority, issueLeaf, leafRenewAt } from "../../pki/index.ts";
import { normalisePair, parseCertificate, renewAt, whyReissue } from "../../pki/index.ts";
import type { AuthoritySpec, KeyAlgorithm, LeafSpec, Pair } from "../../pki/index.ts";
import { pairOf, type Field } from "./supplied.ts";

export interface Ensured {
  pair: Pair;
  /** Whether `pair` is new. */
  issued: boolean;
  /** For the plan: the certificate as it is now, if there is one. */
  credentials: Credential[];
  /** For the plan: a sentence if `pair` is new. */
  keyChanges: string[];
}

interface Order<Spec> {
  /** How reports call it, such as "webhook serving certificate". */
  name: string;
  /** What the cluster holds now. */
  current: Partial<Pair> | undefined;
  spec: Spec;
  now: Date;
  /** Default "generated". */
  source?: string;
}

/** Keeps the current leaf unless `whyReissue` has a reason, or the caller has one in `force`. */
export async function ensureLeaf(order: Order<LeafSpec> & { ca: Pair; force?: string }): Promise<Ensured> {
  const { name, current, spec, ca, now, source = "generated" } = order;
  const reason = whyReissue(current, spec, ca, now);
  const existing = reason?.kind === "unparsable" ? undefined : pairOf(current);
  const credentials: Credential[] = existing
    ? [
        {
          name,
          kind: "certificate",
          source,
          notAfter: expiryOf(existing.crt),
          renewAt: leafRenewAt(existing.crt, ca.crt),
        },
      ]
    : [];
  const because = reason?.message ?? order.force;
  if (existing && because === undefined) return { pair: existing, issued: false, credentials, keyChanges: [] };

  const pair = await issueLeaf(spec, ca, now).catch((error: unknown) => {
    throw error instanceof PkiError ? new Refusal(error.message, { cause: error }) : error;
  });
  const verb = reason?.kind === "due" ? "Renew" : "Replace";
  const sentence = reason?.kind === "missing" ? `Issue the ${name}` : `${verb} the ${name}, because ${because}`;
  return { pair, issued: true, credentials, keyChanges: [sentence] };
}

/**
 * Keeps a CA of ours, and makes one where there is none or it has expired. Replacing a working CA at once would be
 * an outage, so `rotationDue` only says that the caller should rotate it. A damaged one is refused, never replaced.
 */
export async function ensureAuthority(order: Order<AuthoritySpec>): Promise<Ensured & { rotationDue?: string }> {
  const { name, current, spec, now, source = "generated" } = order;
  const issue = async (sentence: string, credentials: Credential[]) => {
    return { pair: await issueAuthority(spec, now), issued: true, credentials, keyChanges: [sentence] };
  };
  if (!current?.crt && !current?.key) return issue(`Issue the ${name}`, []);

  const pair = attempt(() => normalisePair({ crt: current.crt ?? "", key: current.key ?? "" }));
  if (pair instanceof PkiError) {
    throw new Refusal(
      `The stored ${name} cannot be used (${pair.message}). Restore it, or delete it to get a new one.`,
    );
  }
  const { notAfter, publicKey } = parseCertificate(pair.crt);
  const due = renewAt(pair.crt);
  const credentials: Credential[] = [{ name, kind: "ca", source, notAfter, renewAt: due }];
  if (now > notAfter) return issue(`Replace the ${name}, because it has expired`, credentials);

  const kept = { pair, issued: false, credentials, keyChanges: [] };
  if (now >= due) return { ...kept, rotationDue: "it is past 80% of its life" };
  const otherKey = spec.keyAlgorithm !== undefined && algorithmOf(publicKey) !== spec.keyAlgorithm;
  return otherKey ? { ...kept, rotationDue: `its key is not ${spec.keyAlgorithm}` } : kept;
}

/** What a live Secret holds under `<stem>.crt` and `<stem>.key`, unchecked. */
export function storedPair(secret: Pick<V1Secret, "data"> | undefined, stem = "tls"): Partial<Pair> {
  return { crt: secretText(secret, `${stem}.crt`), key: secretText(secret, `${stem}.key`) };
}

/** The part of a `ca` or `tls` block that shapes what Groundwork issues. */
export interface IssueBlock {
  validity?: string;
  keyAlgorithm?: KeyAlgorithm | "ECDSA" | "RSA";
}

const SHORTEST_VALIDITY = "10m";

/** A certificate is valid from five minutes ago, so a shorter one would be due at once, and replaced on every run. */
export function checkValidity(validity: string, { path, findings }: Field): void {
  if (parseDuration(validity) >= parseDuration(SHORTEST_VALIDITY)) return;
  findings.error(path, `must be at least ${SHORTEST_VALIDITY}`);
}

export function issueOptions(
  { validity, keyAlgorithm }: IssueBlock = {},
  defaultValidityMs: number,
): Pick<AuthoritySpec, "validityMs" | "keyAlgorithm"> {
  return {
    validityMs: (validity !== undefined && parseDuration(validity)) || defaultValidityMs,
    keyAlgorithm: keyAlgorithm === "RSA" ? "RSA-2048" : keyAlgorithm === "ECDSA" ? "ECDSA-P256" : keyAlgorithm,
  };
}
