import { expiriesOf, kubeconfigContents, servedChain, tokenCredential } from "../../../credentials/index.ts";
import type { FoundCertificate, StoredCertificate, StoredChain } from "../../../credentials/index.ts";
import type { Credential, ObserveContext } from "../../../operation/index.ts";
import { kubeconfigSecret, PROGRAM_NAMES, ROLES, tokenName } from "../names.ts";
import type { Settings } from "../settings/index.ts";
import type { GardenerState, Server, Chain } from "../state/index.ts";
import { CHAIN_TITLES, type ChainName } from "../virtual-garden/names.ts";
import type { GardenState } from "../virtual-garden/state.ts";
import { readSecretKey } from "./mounted-files.ts";

function ofServer(server: Server, stored: StoredChain<Chain> | undefined): FoundCertificate[] {
  const { ca, tls, manager } = (stored && servedChain(stored)) ?? {};
  const row = (name: string, kind: "ca" | "certificate", held: StoredCertificate | undefined): FoundCertificate => ({
    name,
    kind,
    crt: held?.crt,
    source: held?.origin,
  });
  return [
    row(`${PROGRAM_NAMES[server]} CA`, "ca", ca),
    row(`${PROGRAM_NAMES[server]} certificate`, "certificate", tls),
    row(`${PROGRAM_NAMES["controller-manager"]} certificate`, "certificate", manager),
  ];
}

function ofGarden(state: GardenState | undefined): FoundCertificate[] {
  return Object.entries(state?.chains ?? {}).flatMap(([name, stored]) =>
    (["ca", "tls", "client"] as const).map((slot): FoundCertificate => ({
      name: CHAIN_TITLES[name as ChainName][slot] ?? "",
      kind: slot === "ca" ? "ca" : "certificate",
      crt: servedChain(stored)[slot]?.crt,
    })),
  );
}

/** The state has a copy of each certificate that the pods were given, so no referenced Secret is needed. */
export async function readCredentials(
  { programs }: Settings,
  { runtime, state }: ObserveContext<GardenerState>,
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
    ...ofGarden(state?.virtualGarden),
    { name: "etcd CA", kind: "ca", crt: etcd?.ca, source: "supplied" },
    { name: "etcd client certificate", kind: "certificate", crt: etcd?.crt, source: "supplied" },
  ]);
  return [...stored, ...(await Promise.all(tokens)).flat()];
}
