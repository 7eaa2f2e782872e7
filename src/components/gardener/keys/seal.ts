// The two fields that sealed exports have in place of their keys. They are a stored format.
import { loadSchema } from "../../../../schemas/index.js";
import type { Exports } from "../../../../schemas/gardener/types.ts";
import { SEALED_EXPORTS_HEADING } from "../../../backup-agent/index.ts";
import { seal, toYaml, WAS_SEALED } from "../../../imports/index.ts";
import { canonicalJson, digestOf, isFields } from "../../../kube/index.ts";
import { publicPart, secretFieldNames } from "../../../operation/index.ts";
import { heldByExports, type HeldKeys } from "./held-keys.ts";

export type SealedPart = Required<Pick<Exports, "gardenerIdentity" | "seal" | "sealedKeys">>;

async function exportsSchema() {
  return (await loadSchema("gardener", "exports")).schema;
}

/** `rotated` is true in one run and false in the next, so it would change a file in which no key has changed. */
function withoutRotated(exports: object): Record<string, unknown> {
  const fields = Object.entries(exports).map(([name, value]: [string, unknown]) => {
    if (!isFields(value) || !("rotated" in value)) return [name, value];
    const { rotated: _rotated, ...pair } = value;
    return [name, pair];
  });
  return Object.fromEntries(fields) as Record<string, unknown>;
}

/** The text inside `sealedKeys`: each export that holds a secret, whole. That is all that `restoreFrom` needs. */
export async function keysText(exports: Exports): Promise<string> {
  const names = ["gardenerIdentity", ...secretFieldNames(await exportsSchema())];
  const fields = Object.entries(withoutRotated(exports)).filter(([name]) => names.includes(name));
  return toYaml(Object.fromEntries(fields), { sortKeys: true }) + toYaml({ [WAS_SEALED]: true });
}

function checksumOf(sealedKeys: string, described: object): string {
  // An editor may drop the last line break.
  return digestOf([sealedKeys.trim(), described]);
}

/** Seals the keys of these exports. The result differs on every call. */
export async function sealKeys(exports: Exports, recipients: readonly string[]): Promise<SealedPart> {
  const sealedKeys = await seal(await keysText(exports), recipients);
  const described = { recipients: [...recipients], ...heldByExports(exports) };
  const checksum = checksumOf(sealedKeys, described);
  return { gardenerIdentity: exports.gardenerIdentity, seal: { ...described, checksum }, sealedKeys };
}

/** The keys inside `sealedKeys`, as the open part lists them. Throws if one of the two has been changed. */
export function heldBySealed({ seal: open, sealedKeys }: Partial<SealedPart>): HeldKeys {
  if (!open || sealedKeys === undefined) throw new Error("a part of the sealed exports is missing");
  const { checksum, ...described } = open;
  if (checksum !== checksumOf(sealedKeys, described)) throw new Error("the sealed exports have been edited");
  return described;
}

/** What a run writes in place of its open exports. */
export async function sealedExports(exports: Exports, sealed: SealedPart): Promise<object> {
  // The fields of a value that has come back from the state are in another order than when it was made.
  const open = JSON.parse(canonicalJson(publicPart(exports, await exportsSchema()))) as object;
  return { ...withoutRotated(open), ...sealed };
}

/** The text of the copy in the backup store. The agent compares the copies by their first lines. */
export function copyText(sealed: SealedPart): string {
  const ids = sealed.seal.lastingKeys.map(({ id }) => id).sort();
  return `${SEALED_EXPORTS_HEADING}${ids.join(" ")}\n${toYaml(sealed)}`;
}
