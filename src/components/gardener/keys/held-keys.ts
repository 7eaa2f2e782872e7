// Which keys a state or exports hold, by fingerprint. Nothing here is secret: sealed exports show it in the open.
import type { Exports } from "../../../../schemas/gardener/types.ts";
import {
  certificateId,
  certificatesIn,
  idOf,
  keyFingerprint,
  shortFingerprint,
  type EncryptionState,
  type Key,
  type SigningKeys,
  type StoredCertificate,
  type StoredChain,
} from "../../../credentials/index.ts";
import { parseRules } from "../../../operation/index.ts";
import { PROGRAMS, type Chain, type Server } from "../control-plane/index.ts";
import { titledChains, type GardenerState, type GardenState } from "../state.ts";

/** A key that an installation never drops. `title` is its name in messages. */
export interface LastingKey {
  id: string;
  title: string;
}

/** A CA, which a rotation or `delete` may drop. */
export interface Authority {
  title: string;
  /** The CA's own certificate comes first. */
  certificates: string[];
  /** Absent if the CA's key is not held. */
  key?: string;
  isSupplied?: boolean;
}

export interface HeldKeys {
  lastingKeys: LastingKey[];
  authorities: Authority[];
}

function encryptionKeys(configurations: readonly (string | undefined)[], retired: readonly Key[]): LastingKey[] {
  const ciphers = configurations.flatMap((text) => (text ? [...parseRules(text, "the exports").values()].flat() : []));
  const keys = [...ciphers, ...retired].filter((cipher) => cipher !== "identity");
  // The id of a key has the key's name in it, which may have spaces.
  return keys.map((key) => ({ id: shortFingerprint(idOf(key)), title: `the encryption key ${key.name}` }));
}

function storedEncryptionKeys(state: EncryptionState<string> | undefined): LastingKey[] {
  return encryptionKeys([state?.active, state?.change?.target], state?.retired ?? []);
}

function signingKeys(title: string, keys: SigningKeys | undefined): LastingKey[] {
  const ids = keys ? [keys.key, ...(keys.former ?? [])].map(keyFingerprint) : [];
  return ids.map((id) => ({ id, title: `the ${title} ${id}` }));
}

function gardenKeys(garden: GardenState | undefined): LastingKey[] {
  const { encryption, serviceAccount } = garden?.kubernetes ?? {};
  const backupKeys = (garden?.etcd?.backupKeys ?? []).map(({ recipient }) => ({
    id: recipient,
    title: `the backup key ${recipient}`,
  }));
  return [...storedEncryptionKeys(encryption), ...signingKeys("service-account key", serviceAccount), ...backupKeys];
}

function authorityOf(title: string, { crt, key, origin }: Partial<StoredCertificate> & { crt: string }): Authority {
  return {
    title,
    certificates: certificatesIn(crt).map(({ pem }) => certificateId(pem)),
    ...(key && { key: keyFingerprint(key) }),
    ...(origin === "supplied" && { isSupplied: true }),
  };
}

function authoritiesOf(title: string, chain: StoredChain<Pick<Chain, "ca" | "tls">> | undefined): Authority[] {
  return [chain?.current, chain?.previous].flatMap((held) => (held ? authorityOf(title, held.ca) : []));
}

function serverTitle(server: Server): string {
  return `${PROGRAMS[server].title} CA`;
}

function gardenAuthorities(garden: GardenState | undefined): Authority[] {
  return titledChains(garden).flatMap(({ titles, chain }) => authoritiesOf(titles.ca, chain));
}

function distinctKeys(keys: readonly LastingKey[]): LastingKey[] {
  return [...new Map(keys.map((key) => [key.id, key])).values()];
}

export function heldByState({ encryption, workloadIdentity, virtualGarden, installed }: GardenerState): HeldKeys {
  const servers = Object.entries(installed?.certificates.servers ?? {});
  return {
    lastingKeys: distinctKeys([
      ...storedEncryptionKeys(encryption),
      ...signingKeys("workload-identity key", workloadIdentity),
      ...gardenKeys(virtualGarden),
    ]),
    authorities: [
      ...servers.flatMap(([server, chain]) => authoritiesOf(serverTitle(server as Server), chain)),
      ...gardenAuthorities(virtualGarden),
    ],
  };
}

/** For open exports. Throws if a key cannot be read. */
export function heldByExports(exports: Exports): HeldKeys {
  const garden = exports.virtualGardenKeys as GardenState | undefined;
  const signing = {
    key: exports.workloadIdentityKey.key,
    former: exports.formerWorkloadIdentityKeys?.map(({ key }) => key),
  };
  const admissionCA = exports.gardenerAdmissionControllerCA;
  return {
    lastingKeys: distinctKeys([
      ...encryptionKeys([exports.gardenerAPIServerEncryptionConfiguration], exports.retiredEncryptionKeys),
      ...signingKeys("workload-identity key", signing),
      ...gardenKeys(garden),
    ]),
    authorities: [
      authorityOf(serverTitle("apiserver"), exports.gardenerAPIServerCA),
      ...(admissionCA ? [authorityOf(serverTitle("admission-controller"), admissionCA)] : []),
      ...gardenAuthorities(garden),
    ],
  };
}

/** For `restoreFrom`. Users may paste only a part of the exports, which then holds nothing that counts here. */
export function heldByPasted(exports: object | undefined): HeldKeys | undefined {
  try {
    return exports && heldByExports(exports as Exports);
  } catch {
    return undefined;
  }
}

/** The lasting keys of `wanted` that `held` does not have. */
export function missingKeys(wanted: HeldKeys, held: HeldKeys): LastingKey[] {
  return wanted.lastingKeys.filter(({ id }) => !held.lastingKeys.some((key) => key.id === id));
}
