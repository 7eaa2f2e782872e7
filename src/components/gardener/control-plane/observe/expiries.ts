import {
  expiriesOf,
  kubeconfigContents,
  servedChain,
  tokenCredential,
  type FoundCertificate,
  type StoredCertificate,
  type StoredChain,
} from "../../../../credentials/index.ts";
import type { Credential, ObserveContext } from "../../../../operation/index.ts";
import { readSecretKey } from "../../common/secrets.ts";
import type { ControlPlaneSettings } from "../model.ts";
import { kubeconfigSecret, tokenName } from "../names.ts";
import { PROGRAMS, ROLES } from "../programs/index.ts";
import type { Chain, ControlPlaneState, Server } from "../state.ts";

function ofServer(server: Server, stored: StoredChain<Chain> | undefined): FoundCertificate[] {
  const { ca, tls, manager } = (stored && servedChain(stored)) ?? {};
  const row = (name: string, kind: "ca" | "certificate", held: StoredCertificate | undefined): FoundCertificate => ({
    name,
    kind,
    crt: held?.crt,
    source: held?.origin,
  });
  return [
    row(`${PROGRAMS[server].title} CA`, "ca", ca),
    row(`${PROGRAMS[server].title} certificate`, "certificate", tls),
    row(`${PROGRAMS["controller-manager"].title} certificate`, "certificate", manager),
  ];
}

/**
 * The state has a copy of each certificate that the pods were given, so this reads no referenced Secret. `further` are
 * the other modules' certificates, which are listed with these.
 */
export async function readControlPlaneCredentials(
  { programs }: ControlPlaneSettings,
  { runtime, state }: ObserveContext<ControlPlaneState>,
  further: readonly FoundCertificate[],
): Promise<Credential[]> {
  const { certificates, etcd } = state?.installed ?? {};
  const withToken = ROLES.filter((role) => ["tokenSecret", "tokenRequest"].includes(programs[role].access.type));
  const tokens = withToken.map(async (role) => {
    const { token } = kubeconfigContents(await readSecretKey(runtime, kubeconfigSecret(role)));
    return token ? [tokenCredential(tokenName(role), token)] : [];
  });
  const stored = expiriesOf([
    ...ofServer("apiserver", certificates?.servers.apiserver),
    ...ofServer("admission-controller", certificates?.servers["admission-controller"]),
    ...further,
    { name: "etcd CA", kind: "ca", crt: etcd?.ca, source: "supplied" },
    { name: "etcd client certificate", kind: "certificate", crt: etcd?.crt, source: "supplied" },
  ]);
  return [...stored, ...(await Promise.all(tokens)).flat()];
}
