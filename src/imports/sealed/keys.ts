// Checks the age keys that users give. No message quotes the text, because any of it may be a private key.
import { valueHint } from "../document/pasted.ts";
import { decodeText } from "../document/text.ts";
import { DocumentError } from "../document/tree.ts";
import { isAgeFile, recipientOf, seal } from "./age.ts";

const PRIVATE_KEY = /AGE-SECRET-KEY-|AGE-PLUGIN-|PRIVATE KEY-----/i;
const PUBLIC_SSH_KEY = /^\s*(ssh|ecdsa|sk)-/;

export function holdsPrivateKey(text: string): boolean {
  return PRIVATE_KEY.test(text);
}

/** What is wrong with an entry of `sealing.recipients`. Completes a sentence that starts with the field. */
export async function recipientFault(text: string): Promise<string | undefined> {
  if (holdsPrivateKey(text)) {
    return (
      'is a private key; give the public key, which "age-keygen -y FILE" prints. ' +
      "If this private key has been committed or shared, make a new one"
    );
  }
  if (PUBLIC_SSH_KEY.test(text)) return "is an SSH key, which Groundwork cannot seal to; make a key with age-keygen";
  if (/\s/.test(text.trim())) return "must be one public age key and nothing else; give each key its own entry";
  if (!text.trim().startsWith("age1")) {
    return `must be a public age key, which starts with age1; "age-keygen -y FILE" prints it${valueHint(text)}`;
  }
  const typo = "; check it for a typo, or a missing character";
  return seal("", [text]).then(
    () => undefined,
    () => `is not a valid public age key${valueHint(text) || typo}`,
  );
}

function lineFault(line: string): string {
  if (line.startsWith("age1")) return "holds a public key; give the file with the private key, as age-keygen wrote it";
  if (line.startsWith("AGE-SECRET-KEY-")) return "holds a damaged private key; check it for a typo or a line break";
  if (line.startsWith("AGE-PLUGIN-") || line.includes("PRIVATE KEY-----")) {
    return "holds a key of SSH or of an age plugin, which Groundwork cannot use; open the exports with the age program";
  }
  return "is not an age identity file, whose keys start with AGE-SECRET-KEY-; check that no two files are swapped";
}

/** The private keys in an identity file. Throws a `DocumentError`. */
export async function parseIdentities(content: Buffer): Promise<string[]> {
  if (isAgeFile(content)) {
    throw new DocumentError(
      "is itself encrypted, as with a passphrase; open it with age, such as with --age-identity <(age --decrypt FILE)",
    );
  }
  const lines = decodeText(content).split(/\r\n?|\n/);
  const identities: string[] = [];
  for (const [index, line] of lines.map((text) => text.replace(/#.*/, "").trim()).entries()) {
    if (line === "") continue;
    if (!(await recipientOf(line))) throw new DocumentError(lineFault(line), index + 1);
    identities.push(line);
  }
  if (identities.length > 0) return identities;
  const isInComment = lines.some(holdsPrivateKey);
  throw new DocumentError(
    `holds no private key${isInComment ? " outside a comment; give the key a line of its own" : ""}`,
  );
}
