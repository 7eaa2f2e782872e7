// Seals and opens text with age. The library is loaded only when it is needed, because most runs have no use for it.
import type { Stanza } from "age-encryption";
import { DocumentError } from "../document/tree.ts";

const ARMOR_HEADER = "-----BEGIN AGE ENCRYPTED FILE-----";
const BINARY_HEADER = "age-encryption.org/v1";

const NO_IDENTITY = "is sealed; give the private age key with --age-identity, or as ageIdentity in the library";
const PASSPHRASE = "is protected with a passphrase, which Groundwork never asks for; open it with age --decrypt first";
const DAMAGED = "is damaged, so age cannot open it; take an unchanged copy from git or from the backup store";

/** Whether the content begins like a file of age, in its text form or its binary form. */
export function isAgeFile(content: string | Buffer): boolean {
  const start = content.slice(0, 200).toString().trimStart();
  return start.startsWith(ARMOR_HEADER) || start.startsWith(BINARY_HEADER);
}

/** The text form of an age file that each of the recipients can open. It differs on every call. */
export async function seal(text: string, recipients: readonly string[]): Promise<string> {
  const { armor, Encrypter } = await import("age-encryption");
  const encrypter = new Encrypter();
  for (const recipient of recipients) encrypter.addRecipient(recipient);
  return armor.encode(await encrypter.encrypt(text));
}

/** The public key of a private age key. Undefined if the text is not such a key. */
export async function recipientOf(identity: string): Promise<string | undefined> {
  const { identityToRecipient } = await import("age-encryption");
  // The library's error may quote the key, so it is dropped.
  return identityToRecipient(identity).catch(() => undefined);
}

async function whyNotOpened(stanzaTypes: readonly (string | undefined)[], identities: readonly string[]) {
  if (stanzaTypes.includes("scrypt")) return PASSPHRASE;
  if (identities.length === 0) return NO_IDENTITY;
  const publicKeys = await Promise.all(identities.map(recipientOf));
  return `is not sealed to the given age identity, whose public key is ${publicKeys.join(", ")}`;
}

/** Opens an age file, in its text form or its binary form. Throws a `DocumentError` with the cause. */
export async function unseal(sealed: string | Buffer, identities: readonly string[]): Promise<Buffer> {
  const { armor, Decrypter } = await import("age-encryption");
  const decrypter = new Decrypter();
  for (const identity of identities) decrypter.addIdentity(identity);
  // The identities are tried in order, so this one is reached only if no other fits.
  decrypter.addIdentity({
    unwrapFileKey: async (stanzas: Stanza[]) => {
      const types = stanzas.map(({ args }) => args[0]);
      throw new DocumentError(await whyNotOpened(types, identities));
    },
  });
  try {
    const isBinary = typeof sealed !== "string" && sealed.toString("latin1", 0, 30).startsWith(BINARY_HEADER);
    return Buffer.from(await decrypter.decrypt(isBinary ? sealed : armor.decode(sealed.toString())));
  } catch (error) {
    throw error instanceof DocumentError ? error : new DocumentError(DAMAGED);
  }
}
