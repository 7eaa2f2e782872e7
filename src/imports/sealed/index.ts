// The sealed and private parts of the input: the recipients, the age identity, and the exports to restore from.
import type { Schema } from "../../../schemas/index.js";
import { documentFinding } from "../document/file.ts";
import { child, DocumentError, fromFile, itemsAt, originOf, textAt, type Tree } from "../document/tree.ts";
import { InputError, type Findings } from "../findings.ts";
import { fieldNames } from "../schema/walk.ts";
import { openExports, parseExports } from "./exports.ts";
import { holdsPrivateKey, parseIdentities, recipientFault } from "./keys.ts";

/** The content of a flag's file, or of an option of the library. */
export interface GivenContent {
  /** The flag or the option, for messages. */
  name: string;
  file?: string;
  /** Throws a `DocumentError`. */
  read(): Promise<Buffer>;
}

export interface GivenKeys {
  /** Exports, open or sealed. They replace the import `restoreFrom`. */
  restoreFrom?: GivenContent;
  ageIdentity?: GivenContent;
}

const FIELD = "restoreFrom";

async function parsed<T>({ name, file, read }: GivenContent, parse: (content: Buffer) => Promise<T>): Promise<T> {
  if (file !== undefined && holdsPrivateKey(file)) {
    throw new InputError([{ path: [], message: `${name} must name a file, and not hold the private key itself` }]);
  }
  try {
    return await parse(await read());
  } catch (error) {
    throw new InputError([documentFinding(error, file === undefined ? name : `the file of ${name}`, file)]);
  }
}

async function checkRecipients(tree: Tree, findings: Findings): Promise<void> {
  for (const [index, item] of itemsAt(tree, "sealing", "recipients").entries()) {
    const path = ["sealing", "recipients", index];
    const message = item.kind === "scalar" ? await recipientFault(textAt(item) ?? "") : undefined;
    if (message) findings.errors.push({ path, message, ...originOf(tree, path) });
  }
}

/** The open exports from the flag, or else from the import. */
async function exportsToRestore(
  tree: Tree,
  { restoreFrom: given }: GivenKeys,
  identities: readonly string[],
  findings: Findings,
): Promise<Tree | undefined> {
  const imported = child(tree, FIELD);
  const place = { path: [FIELD], ...originOf(tree, [FIELD]) };
  if (given) {
    if (imported) findings.warnings.push({ ...place, message: `is ignored, because ${given.name} is given too` });
    return fromFile(await parsed(given, (content) => parseExports(content, identities)), given.file);
  }
  try {
    return imported && (await openExports(imported, identities));
  } catch (error) {
    if (!(error instanceof DocumentError)) throw error;
    throw new InputError([{ ...place, message: error.message }]);
  }
}

/** Checks the recipients, and returns the imports with open exports under `restoreFrom`. Throws an `InputError`. */
export async function withOpenKeys(
  tree: Tree,
  schema: Schema,
  given: GivenKeys,
  findings: Findings,
): Promise<{ tree: Tree; identities: string[] }> {
  if (tree.kind !== "mapping" || !fieldNames(schema).includes(FIELD)) {
    if (!given.restoreFrom) return { tree, identities: [] };
    throw new InputError([{ path: [], message: `${given.restoreFrom.name} applies only to the imports of Gardener` }]);
  }
  await checkRecipients(tree, findings);
  const identities = given.ageIdentity ? await parsed(given.ageIdentity, parseIdentities) : [];
  const value = await exportsToRestore(tree, given, identities, findings);
  const fields = value ? new Map(tree.fields).set(FIELD, { ...tree.fields.get(FIELD), value }) : tree.fields;
  return { tree: { ...tree, fields }, identities };
}
