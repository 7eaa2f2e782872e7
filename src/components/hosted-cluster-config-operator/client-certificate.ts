import type { Findings } from "../../imports/findings.ts";
import type { Credential } from "../../operation/plan.ts";
import { DAY_MS, attempt, bundleOf, isSignedBy, leafProblems, normalisePair, type Pair } from "../../pki/index.ts";
import { ensureLeaf, issueOptions, storedPair } from "../common/ensure.ts";
import { suppliedCredential } from "../common/supplied-checks.ts";
import { pairOf, type Supplied } from "../common/supplied.ts";
import type { FoundIdentity } from "./found-identity.ts";
import { CLIENT_SECRET, KUBECONFIG_SECRET, USER } from "./names.ts";
import type { Observed } from "./observe.ts";
import { PATHS, type Settings } from "./settings.ts";
import { SIGNER, ensureOwnSigner, isTrusted, type KnownSigners } from "./signer.ts";
import type { GeneratedSigners } from "./state.ts";

export const CLIENT = "client certificate";

export interface Context {
  settings: Settings;
  observed: Observed;
  findings: Findings;
  now: Date;
}

/** The certificate that the operator presents after this run, and how it came about. */
export interface Client {
  /** Absent for a kubeconfig that we found and that has none. */
  pair: Partial<Pair> | undefined;
  /** Whether `hcco-client` and a found kubeconfig follow `pair`. */
  maintained: boolean;
  /** What the hosted API server must trust, the wanted signer first. */
  signers: string | undefined;
  generated: GeneratedSigners | undefined;
  credentials: Credential[];
  keyChanges: string[];
  pending: string[];
}

export function useAsFound({ settings, findings }: Context, known: KnownSigners, { client }: FoundIdentity): Client {
  const { supplied, generated } = known;
  const signer = client && supplied && isSignedBy(client.crt, supplied.crt) ? supplied : undefined;
  if (settings.block.pki.clientSigner && !signer) {
    const remedy = `delete the Secrets ${KUBECONFIG_SECRET} and ${CLIENT_SECRET} to have them made from it`;
    findings.warn(PATHS.signer, `is not used, because the namespace has an identity from elsewhere; ${remedy}`);
  }
  const credentials = [
    ...(signer ? [suppliedCredential(SIGNER, "ca", signer)] : []),
    ...(client ? [suppliedCredential(CLIENT, "certificate", client)] : []),
  ];
  return { pair: client, maintained: false, signers: signer?.crt, generated, credentials, keyChanges: [], pending: [] };
}

export async function maintain(context: Context, known: KnownSigners, found: Supplied | undefined): Promise<Client> {
  const { settings, observed, findings, now } = context;
  const { identity } = observed;
  const signer = await chooseSigner(context, known);
  const current = identity.client ? storedPair(identity.client) : found;
  const spec = {
    commonName: USER,
    organizations: ["kubernetes", "system:serviceaccounts:openshift"],
    usages: ["clientAuth"] as const,
    ...issueOptions(settings.block.pki.client, 365 * DAY_MS),
  };
  const leaf = await ensureLeaf({ name: CLIENT, current, spec, ca: signer.signing, now, source: found?.source });

  // Trust widens first: a certificate that works is not given up for one that the API server would refuse.
  const distrusted = isTrusted(signer.signing.crt, identity) === false;
  const working = distrusted && leaf.issued ? stillAccepted(current, context) : undefined;
  const task = "add the exported clientSignerCertificate to the client CA bundle of the hosted API server";
  const waits = working !== undefined || signer.signing.crt !== signer.wanted;
  if (distrusted && !working) {
    findings.warn(PATHS.signer, `the operator cannot sign in until you ${task}; --no-wait exports it without waiting`);
  }
  return {
    pair: working ?? leaf.pair,
    maintained: true,
    signers: bundleOf(signer.wanted, signer.signing.crt, working && known.generated?.signer.crt),
    generated: signer.generated,
    credentials: [...signer.credentials, ...leaf.credentials],
    keyChanges: [...signer.keyChanges, ...(working ? [] : leaf.keyChanges)],
    pending: waits ? [`Move the operator to its new ${SIGNER}: ${task}, then run again`] : [],
  };
}

async function chooseSigner({ settings, observed, now }: Context, { supplied, generated }: KnownSigners) {
  const signing = pairOf(supplied);
  if (supplied && signing) {
    const credentials = [suppliedCredential(SIGNER, "ca", supplied)];
    return { signing, wanted: signing.crt, generated, credentials, keyChanges: [] };
  }
  const own = await ensureOwnSigner(settings, generated, observed.identity, now);
  return { ...own, wanted: own.generated.signer.crt };
}

function stillAccepted(current: Partial<Pair> | undefined, { observed, now }: Context): Pair | undefined {
  const pair = pairOf(current);
  const demands = { usage: "clientAuth", ca: observed.identity.trusted, now } as const;
  return pair && attempt(() => leafProblems(normalisePair(pair).crt, demands).length === 0) === true ? pair : undefined;
}
