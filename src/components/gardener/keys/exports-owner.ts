// Exports belong to the installation that has their keys. The identity proves nothing, because two installations can
// share it.
import type { Exports } from "../../../../schemas/gardener/types.ts";
import { certificateId, keyFingerprint } from "../../../credentials/index.ts";
import type { ExportingRun, ExportsOwner, FileOwner } from "../../../operation/index.ts";
import type { Settings } from "../settings.ts";
import type { GardenerState } from "../state.ts";
import { heldByExports, heldByPasted, heldByState, missingKeys, type Authority, type HeldKeys } from "./held-keys.ts";
import { heldBySealed } from "./seal.ts";

/** Whether the run lacks the key of this CA, although the installation has not given the CA up. */
function lacksAuthority(wanted: Authority, held: readonly Authority[], known: readonly string[]): boolean {
  if (!wanted.key) return false;
  const candidates = held.filter(({ title }) => title === wanted.title);
  if (candidates.some(({ key }) => key === wanted.key)) return false;
  // The key of a CA from the imports stays with the user, and a disabled admission controller has no CA.
  if (candidates.length === 0 || candidates.some(({ isSupplied }) => isSupplied)) return false;
  const [id = ""] = wanted.certificates;
  const isInUse = candidates.some(({ certificates, key }) => !key && certificates.includes(id));
  return isInUse || !known.includes(id);
}

/**
 * The keys that the run has without the exports file. The keys under `restoreFrom` count even before they are in the
 * state.
 */
function heldByRun({ imports }: Settings, states: readonly GardenerState[]): HeldKeys {
  const all = [...states.map(heldByState), heldByPasted(imports.restoreFrom) ?? []].flat();
  return {
    lastingKeys: all.flatMap(({ lastingKeys }) => lastingKeys),
    authorities: all.flatMap(({ authorities }) => authorities),
  };
}

function ownerOf(exports: Exports, { settings, stored, states }: ExportingRun<Settings, GardenerState>): FileOwner {
  if (states.some(({ identity }) => identity !== exports.gardenerIdentity)) return { owner: "another" };
  const run = heldByRun(settings, stored ? [stored, ...states] : states);
  const known = states.flatMap((state) => [...state.known, ...(state.virtualGarden?.known ?? [])]);
  try {
    if (exports.withoutKeys) {
      const signer = keyFingerprint(exports.workloadIdentityKey.publicKey);
      const isOurs =
        run.lastingKeys.some(({ id }) => id === signer) ||
        known.includes(certificateId(exports.gardenerAPIServerCA.crt));
      return isOurs ? { owner: "this", missingKeys: [] } : { owner: "another" };
    }
    const file = (exports.seal ?? exports.sealedKeys) === undefined ? heldByExports(exports) : heldBySealed(exports);
    const missing = missingKeys(file, run).map(({ title }) => title);
    if (missing.length === file.lastingKeys.length) return { owner: "another" };
    const missingAuthorities = file.authorities
      .filter((authority) => lacksAuthority(authority, run.authorities, known))
      .map(({ title }) => `the key of the ${title}`);
    return { owner: "this", missingKeys: [...new Set([...missing, ...missingAuthorities])] };
  } catch {
    return { owner: "unknown" };
  }
}

export const exportsOwner: ExportsOwner<Settings, GardenerState, Exports> = {
  ownerOf,
  seals: ({ imports }) => imports.sealing !== undefined,
};
