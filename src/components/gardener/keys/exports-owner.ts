// Exports belong to the installation that has their keys. The identity proves nothing, because two installations can
// share it.
import type { Exports } from "../../../../schemas/gardener/types.ts";
import {
  certificateId,
  certificatesIn,
  idOf,
  keyFingerprint,
  type EncryptionState,
  type Key,
  type SigningKeys,
  type StoredCertificate,
  type StoredChain,
} from "../../../credentials/index.ts";
import { parseRules, type ExportingRun, type ExportsOwner, type FileOwner } from "../../../operation/index.ts";
import { PROGRAMS, type Chain, type Server } from "../control-plane/index.ts";
import type { Settings } from "../settings.ts";
import { titledChains, type GardenerState, type GardenState } from "../state.ts";

/** What a state or an exports file holds. */
interface HeldKeys {
  /** The keys that an installation never drops. Maps each key's id to its name in messages. */
  lastingKeys: Map<string, string>;
  /** The CAs, which a rotation or `delete` may drop. */
  authorities: Authority[];
}

interface Authority extends Partial<StoredCertificate> {
  title: string;
  crt: string;
}

type NamedKey = [id: string, title: string];

function encryptionKeys(configurations: readonly (string | undefined)[], retired: readonly Key[]): NamedKey[] {
  const ciphers = configurations.flatMap((text) => (text ? [...parseRules(text, "the exports").values()].flat() : []));
  const keys = [...ciphers, ...retired].filter((cipher) => cipher !== "identity");
  return keys.map((key) => [idOf(key), `the encryption key ${key.name}`]);
}

function storedEncryptionKeys(state: EncryptionState<string> | undefined): NamedKey[] {
  return encryptionKeys([state?.active, state?.change?.target], state?.retired ?? []);
}

function signingKeys(title: string, keys: SigningKeys | undefined): NamedKey[] {
  const ids = keys ? [keys.key, ...(keys.former ?? [])].map(keyFingerprint) : [];
  return ids.map((id) => [id, `the ${title} ${id}`]);
}

function authoritiesOf(title: string, chain: StoredChain<Pick<Chain, "ca" | "tls">> | undefined): Authority[] {
  return [chain?.current, chain?.previous].flatMap((held) => (held ? { ...held.ca, title } : []));
}

function serverTitle(server: Server): string {
  return `${PROGRAMS[server].title} CA`;
}

function gardenKeys(garden: GardenState | undefined): NamedKey[] {
  const { encryption, serviceAccount } = garden?.kubernetes ?? {};
  return [...storedEncryptionKeys(encryption), ...signingKeys("service-account key", serviceAccount)];
}

function gardenAuthorities(garden: GardenState | undefined): Authority[] {
  return titledChains(garden).flatMap(({ titles, chain }) => authoritiesOf(titles.ca, chain));
}

function heldByState({ encryption, workloadIdentity, virtualGarden, installed }: GardenerState): HeldKeys {
  const servers = Object.entries(installed?.certificates.servers ?? {});
  return {
    lastingKeys: new Map([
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

/** Throws if a key cannot be read. */
function heldByExports(exports: Exports): HeldKeys {
  const garden = exports.virtualGardenKeys as GardenState | undefined;
  const signing = {
    key: exports.workloadIdentityKey.key,
    former: exports.formerWorkloadIdentityKeys?.map(({ key }) => key),
  };
  const admissionCA = exports.gardenerAdmissionControllerCA;
  return {
    lastingKeys: new Map([
      ...encryptionKeys([exports.gardenerAPIServerEncryptionConfiguration], exports.retiredEncryptionKeys),
      ...signingKeys("workload-identity key", signing),
      ...gardenKeys(garden),
    ]),
    authorities: [
      { ...exports.gardenerAPIServerCA, title: serverTitle("apiserver") },
      ...(admissionCA ? [{ ...admissionCA, title: serverTitle("admission-controller") }] : []),
      ...gardenAuthorities(garden),
    ],
  };
}

/** Whether the run lacks the key of this CA, although the installation has not given the CA up. */
function lacksAuthority(wanted: Authority, held: readonly Authority[], known: readonly string[]): boolean {
  if (!wanted.key) return false;
  const keyId = keyFingerprint(wanted.key);
  const candidates = held.filter(({ title }) => title === wanted.title);
  if (candidates.some(({ key }) => key && keyFingerprint(key) === keyId)) return false;
  // The key of a CA from the imports stays with the user, and a disabled admission controller has no CA.
  if (candidates.length === 0 || candidates.some(({ origin }) => origin === "supplied")) return false;
  const id = certificateId(wanted.crt);
  const isInUse = candidates.some(
    ({ crt, key }) => !key && certificatesIn(crt).some(({ pem }) => certificateId(pem) === id),
  );
  return isInUse || !known.includes(id);
}

/**
 * The keys that the run has without the exports file. The keys under `restoreFrom` count even before they are in the
 * state.
 */
function heldByRun({ imports }: Settings, states: readonly GardenerState[]): HeldKeys {
  const restored = imports.restoreFrom && heldByPasted(imports.restoreFrom as unknown as Exports);
  const all = [...states.map(heldByState), ...(restored ? [restored] : [])];
  return {
    lastingKeys: new Map(all.flatMap(({ lastingKeys }) => [...lastingKeys])),
    authorities: all.flatMap(({ authorities }) => authorities),
  };
}

/** Users may paste only a part of the exports, which then holds nothing that counts here. */
function heldByPasted(exports: Exports): HeldKeys | undefined {
  try {
    return heldByExports(exports);
  } catch {
    return undefined;
  }
}

function ownerOf(exports: Exports, { settings, stored, states }: ExportingRun<Settings, GardenerState>): FileOwner {
  if (states.some(({ identity }) => identity !== exports.gardenerIdentity)) return { owner: "another" };
  const run = heldByRun(settings, stored ? [stored, ...states] : states);
  const known = states.flatMap((state) => [...state.known, ...(state.virtualGarden?.known ?? [])]);
  try {
    if (exports.withoutKeys) {
      const isOurs =
        run.lastingKeys.has(keyFingerprint(exports.workloadIdentityKey.publicKey)) ||
        known.includes(certificateId(exports.gardenerAPIServerCA.crt));
      return isOurs ? { owner: "this", missingKeys: [] } : { owner: "another" };
    }
    const { lastingKeys, authorities } = heldByExports(exports);
    const missing = [...lastingKeys].filter(([id]) => !run.lastingKeys.has(id)).map(([, title]) => title);
    if (missing.length === lastingKeys.size) return { owner: "another" };
    const missingAuthorities = authorities
      .filter((authority) => lacksAuthority(authority, run.authorities, known))
      .map(({ title }) => `the key of the ${title}`);
    return { owner: "this", missingKeys: [...new Set([...missing, ...missingAuthorities])] };
  } catch {
    return { owner: "unknown" };
  }
}

export const exportsOwner: ExportsOwner<Settings, GardenerState, Exports> = { ownerOf };
