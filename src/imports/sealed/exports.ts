// Reads earlier exports as input: open, with `sealedKeys`, or encrypted as a whole with age.
import { refuseEncrypted } from "../document/encrypted.ts";
import { decodeText } from "../document/text.ts";
import { child, DocumentError, itemsAt, textAt, type Tree } from "../document/tree.ts";
import { parseTree } from "../document/yaml.ts";
import { isAgeFile, unseal } from "./age.ts";

/** The export with the keys of sealed exports. Its content has all that `restoreFrom` needs. */
export const SEALED_KEYS = "sealedKeys";
/** The last field inside `sealedKeys`. It is true, and says that the keys come from sealed exports. */
export const WAS_SEALED = "wasSealed";

export const NO_KEYS =
  "holds no keys, because it was written with --exports-without-keys, so nothing can be restored from it; " +
  "give exports that were written with their keys, or put a backup of the state back";

/** The content of `sealedKeys` if these exports are sealed, and otherwise the same tree. Throws a `DocumentError`. */
export async function openExports(tree: Tree, identities: readonly string[]): Promise<Tree> {
  if (!child(tree, SEALED_KEYS) && !child(tree, "seal")) return tree;
  const recipients = itemsAt(tree, "seal", "recipients").flatMap((item) => textAt(item)?.match(/^age1\w+$/) ?? []);
  const opened = await unseal(textAt(tree, SEALED_KEYS) ?? "", identities).catch((error: DocumentError) => {
    const sealedTo = recipients.length > 0 ? `. It was sealed to ${recipients.join(", ")}` : "";
    throw new DocumentError(error.message + sealedTo);
  });
  return parseTree(decodeText(opened));
}

function checkText(text: string): void {
  refuseEncrypted(text);
  if (/^\s*AGE-SECRET-KEY-/m.test(text) && !text.includes("gardenerIdentity")) {
    throw new DocumentError("holds a private age key, and no exports; check that no two files are swapped");
  }
  const conflict = text.search(/^<{7} /m);
  if (conflict < 0) return;
  const line = text.slice(0, conflict).split("\n").length;
  throw new DocumentError("has a merge conflict; take the newer version of the whole file from git", line);
}

/** Throws a `DocumentError` unless these are whole exports with keys. */
export function checkWhole(tree: Tree): void {
  if (textAt(tree, "withoutKeys") === "true") throw new DocumentError(NO_KEYS);
  if (!child(tree, "gardenerIdentity")) {
    throw new DocumentError("holds no exports of Gardener; give the file that --exports has written");
  }
  // One of these is the last field of every exports file.
  if (!child(tree, "pending") && !child(tree, WAS_SEALED)) {
    throw new DocumentError("is cut off or has been edited; give the whole file, as Groundwork wrote it");
  }
}

/** The open exports in the content of a file. Throws a `DocumentError` unless they are whole, and have keys. */
export async function parseExports(content: Buffer, identities: readonly string[]): Promise<Tree> {
  const text = decodeText(isAgeFile(content) ? await unseal(content, identities) : content);
  checkText(text);
  const tree = await openExports(parseTree(text), identities);
  checkWhole(tree);
  return tree;
}
