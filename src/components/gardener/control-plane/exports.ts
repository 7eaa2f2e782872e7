import type { Exports } from "../../../../schemas/gardener/types.ts";
import { claimsOf, publicKeyOf, type StoredCertificate } from "../../../credentials/index.ts";
import { fingerprint, formatTime } from "../../../pki/index.ts";
import type { Material } from "./material.ts";
import type { ControlPlaneSettings } from "./model.ts";
import { workloadName, type Role } from "./names.ts";
import type { Chain, ControlPlaneState, Server } from "./state.ts";

export type Chains = Partial<Record<Server, Partial<Chain>>>;

function pairsOf({
  apiserver,
  "admission-controller": admission,
}: Chains): Record<string, StoredCertificate | undefined> {
  return {
    gardenerAPIServerCA: apiserver?.ca,
    gardenerAPIServerTLSServing: apiserver?.tls,
    gardenerControllerManagerTLSServing: apiserver?.manager,
    ...(admission && {
      gardenerAdmissionControllerCA: admission.ca,
      gardenerAdmissionControllerTLSServing: admission.tls,
    }),
  };
}

/** The fingerprint of each certificate, by its key in the exports. */
export function fingerprintsOf(chains: Chains): Record<string, string> {
  return Object.fromEntries(
    Object.entries(pairsOf(chains)).flatMap(([key, held]) => (held ? [[key, fingerprint(held.crt)]] : [])),
  );
}

interface Sources {
  state: ControlPlaneState;
  material: Pick<Material, "apiServer" | "admissionController" | "encryptionConfiguration" | "workloadIdentity">;
  inUse: Chains;
  tokens: ReadonlyMap<Role, string>;
}

/**
 * A pair counts as `rotated` if it differs from the pair that was last exported. That also covers a pair that an
 * interrupted run has replaced.
 */
export function exportsOf(
  { imports, version }: ControlPlaneSettings,
  { state, material, inUse, tokens }: Sources,
): Omit<Exports, "pending"> {
  const exported = state.installed?.certificates.exported ?? {};
  const pairs = Object.entries(pairsOf(inUse)).map(([name, held]) => {
    const rotated = held !== undefined && exported[name] !== undefined && exported[name] !== fingerprint(held.crt);
    return [name, { crt: held?.crt ?? "", key: held?.key ?? "", rotated }];
  });
  const expiries = [...tokens].flatMap(([role, token]) => {
    const { lifetime } = claimsOf(token);
    return lifetime ? [[workloadName(role), formatTime(lifetime.notAfter)] as const] : [];
  });
  const { key, former = [] } = state.workloadIdentity;
  const { issuer } = material.workloadIdentity;
  return {
    gardenerIdentity: state.identity,
    gardenerVersion: version.text,
    ...(Object.fromEntries(pairs) as Pick<
      Exports,
      "gardenerAPIServerCA" | "gardenerAPIServerTLSServing" | "gardenerControllerManagerTLSServing"
    >),
    gardenerAPIServerCABundle: material.apiServer.trust,
    ...(material.admissionController && { gardenerAdmissionControllerCABundle: material.admissionController.trust }),
    gardenerAPIServerEncryptionConfiguration: material.encryptionConfiguration,
    retiredEncryptionKeys: state.encryption.retired,
    workloadIdentityKey: { key, publicKey: publicKeyOf(key), ...(issuer !== undefined && { issuer }) },
    ...(former.length > 0 && {
      formerWorkloadIdentityKeys: former.map((formerKey) => ({ key: formerKey, publicKey: publicKeyOf(formerKey) })),
    }),
    tokenExpiry: Object.fromEntries(expiries.sort()),
    openVPNDiffieHellmanKey: imports.openVPNDiffieHellmanKey ?? "",
  };
}
