// Takes the keys from the backup store's copy of the sealed exports.
import { DocumentError, InputError, parseExports, toValue } from "../../../imports/index.ts";
import { isFields } from "../../../kube/index.ts";
import type { Settings } from "../settings.ts";
import { heldByPasted, missingKeys, type HeldKeys } from "./held-keys.ts";
import { secretsIn } from "./public-fields.ts";

type OpenExports = NonNullable<Settings["imports"]["restoreFrom"]>;

const COPY = "The backup store's copy of the sealed exports";

function inputError(message: string): InputError {
  return new InputError([{ path: [], message }]);
}

/** The certificates that the garden has ever made. That list only grows, so it shows which exports are newer. */
function knownIn({ virtualGardenKeys: garden }: OpenExports): unknown[] {
  return isFields(garden) && Array.isArray(garden.known) ? garden.known : [];
}

/** The exports that hold every lasting key of both. */
function newerOf(given: OpenExports, copy: OpenExports, inCopy: HeldKeys): OpenExports {
  const inGiven = heldByPasted(given);
  if (!inGiven) return given;
  const onlyGiven = missingKeys(inGiven, inCopy);
  const onlyInCopy = missingKeys(inCopy, inGiven);
  if (onlyGiven.length === inGiven.lastingKeys.length) {
    throw inputError(`${COPY} is of another installation than the given exports. Check the file and the store.`);
  }
  if (onlyGiven.length === 0) {
    return onlyInCopy.length > 0 || knownIn(copy).length > knownIn(given).length ? copy : given;
  }
  if (onlyInCopy.length === 0) return given;
  throw inputError(
    `${COPY} holds ${onlyInCopy.map(({ title }) => title).join(", ")}, which the given exports lack. It lacks ` +
      `${onlyGiven.map(({ title }) => title).join(", ")}, which they hold. To use the copy, leave the exports out.`,
  );
}

/**
 * Opens the copy with the age identity, and returns the settings with those exports under `restoreFrom`. Exports that
 * were given stay, unless the copy is newer. `secrets` are the values to mask. Throws an `InputError`.
 */
export async function withStoreCopy(
  settings: Settings,
  text: string,
): Promise<{ settings: Settings; secrets: string[] }> {
  const tree = await parseExports(Buffer.from(text), settings.identities).catch((error: unknown) => {
    throw error instanceof DocumentError ? inputError(`${COPY} ${error.message}`) : error;
  });
  const copy = toValue(tree) as OpenExports;
  const inCopy = heldByPasted(copy);
  if (!inCopy) throw inputError(`${COPY} holds a key that cannot be read. Give other exports with --restore-from.`);
  const given = settings.imports.restoreFrom;
  const restoreFrom = given ? newerOf(given, copy, inCopy) : copy;
  return { settings: { ...settings, imports: { ...settings.imports, restoreFrom } }, secrets: secretsIn(copy) };
}
