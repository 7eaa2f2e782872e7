import { signersToStore, givenCredential, leafAt, storedPair } from "../../../credentials/index.ts";
import type { ChainTable, GeneratedSigners } from "../../../credentials/index.ts";
import { issueOptions, type Findings, type Supplied } from "../../../imports/index.ts";
import { requireChain, type Credential } from "../../../operation/index.ts";
import { DAY_MS, isSignedBy, type Pair } from "../../../pki/index.ts";
import { CLIENT_NAME, SIGNER_NAME, CLIENT_SECRET, KUBECONFIG_SECRET, SIGNER_SECRET, USER } from "../names.ts";
import type { Observed } from "../observe/index.ts";
import type { KnownSigners } from "../observe/signer.ts";
import { PATHS, type Settings } from "../settings.ts";
import type { ExistingIdentity } from "./existing-identity.ts";

export interface Context {
  settings: Settings;
  observed: Observed;
  findings: Findings;
  now: Date;
}

/** The client certificate that the operator uses after this run, with its signers. */
export interface Client {
  /** Absent if an existing kubeconfig has no client certificate. */
  pair: Partial<Pair> | undefined;
  /** Whether Groundwork writes `pair` into the Secret `hcco-client` and into an existing kubeconfig. */
  maintained: boolean;
  /** The CAs that the hosted API server must trust. The desired signer comes first. */
  signers: string | undefined;
  generated: GeneratedSigners | undefined;
  credentials: Credential[];
  keyChanges: string[];
  pending: string[];
}

export function useExistingClient(
  { settings, findings }: Context,
  known: KnownSigners,
  { client }: ExistingIdentity,
): Client {
  const { supplied, generated } = known;
  const signer = client && supplied && isSignedBy(client.crt, supplied.crt) ? supplied : undefined;
  if (settings.block.pki.clientSigner && !signer) {
    const remedy = `delete the Secrets ${KUBECONFIG_SECRET} and ${CLIENT_SECRET} to have them made from this signer`;
    findings.warn(PATHS.signer, `is not used, because the namespace has an identity from elsewhere; ${remedy}`);
  }
  const credentials = [
    ...(signer ? [givenCredential(SIGNER_NAME, "ca", signer)] : []),
    ...(client ? [givenCredential(CLIENT_NAME, "certificate", client)] : []),
  ];
  return { pair: client, maintained: false, signers: signer?.crt, generated, credentials, keyChanges: [], pending: [] };
}

function chainTable(
  { settings, observed: { identity } }: Context,
  { supplied, generated }: KnownSigners,
  found: Supplied | undefined,
): ChainTable<"client"> {
  const { pki } = settings.block;
  const { crt, key } = (identity.client ? storedPair(identity.client) : found) ?? {};
  const task = "add the exported clientSignerCertificate to the client CA bundle of the hosted API server";
  return {
    authority: {
      name: SIGNER_NAME,
      spec: { commonName: SIGNER_SECRET, ...issueOptions(pki.clientSigner, 3650 * DAY_MS) },
      given: supplied,
      current: generated && { ...generated.signer, origin: "generated" },
    },
    leaves: {
      client: {
        name: CLIENT_NAME,
        spec: {
          commonName: USER,
          organizations: ["kubernetes", "system:serviceaccounts:openshift"],
          usages: ["clientAuth"],
          ...issueOptions(pki.client, 365 * DAY_MS),
        },
        current: { crt, key },
        inUse: { crt, key },
        source: found?.source,
      },
    },
    trust: {
      by: "user",
      listed: identity.trusted,
      generated: generated?.signer.crt,
      previous: generated?.previous,
      request: `Move the operator to its new ${SIGNER_NAME}: ${task}, then run again`,
      lockedOut: {
        path: PATHS.signer,
        message: `the operator cannot sign in until you ${task}; --no-wait exports it without waiting`,
      },
    },
  };
}

export async function planClient(context: Context, known: KnownSigners, found: Supplied | undefined): Promise<Client> {
  const { findings, now } = context;
  const chain = await requireChain(chainTable(context, known, found), { findings, now });
  const { credentials, keyChanges, pending } = chain;
  const [step] = chain.steps;
  const generated = signersToStore(chain, known.generated);
  const pair = leafAt(chain, step, "client");
  return { pair, maintained: true, signers: step.trusted, generated, credentials, keyChanges, pending };
}
