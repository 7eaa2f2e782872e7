import { readFile, stat } from "node:fs/promises";
import { isDeepStrictEqual } from "node:util";
import { loadSchema, type Violation } from "../../schemas/index.js";
import { decodeText } from "../imports/document/text.ts";
import { parseYaml } from "../imports/document/yaml.ts";
import { fieldSchema } from "../imports/schema/walk.ts";
import { codeOf } from "./errors.ts";
import { descriptorOf, isOnlyComments, sharesFile, STDERR } from "./open-file.ts";
import { publicPart, WITHOUT_KEYS } from "./without-keys.ts";

/** What the exports path holds before a run writes there. */
export type FormerFile =
  | { kind: "nothing" }
  | { kind: "unreadable" }
  /** Anything other than complete exports of this component. */
  | { kind: "other" }
  | { kind: "exports"; exports: Record<string, unknown>; hasKeys: boolean; isSealed?: boolean };

const SEALED_KEYS = "sealedKeys";

/** Far larger than any exports. A larger file, such as a snapshot, is not read. */
const MAX_BYTES = 16 * 2 ** 20;

/**
 * Reads the file that a write to this path would replace. A pipe, a device and a log count as empty, since nothing in
 * them can be lost.
 */
export async function readFormerFile(component: string, path: string): Promise<FormerFile> {
  const descriptor = descriptorOf(path);
  if (descriptor !== undefined && sharesFile(descriptor, STDERR)) return { kind: "nothing" };
  const file = descriptor === undefined ? path : `/dev/fd/${descriptor}`;
  let bytes: Buffer;
  try {
    const stats = await stat(file);
    if (!stats.isFile() || stats.size === 0) return { kind: "nothing" };
    if (stats.size > MAX_BYTES) return { kind: "other" };
    bytes = await readFile(file);
  } catch (error) {
    return { kind: codeOf(error) === "ENOENT" ? "nothing" : "unreadable" };
  }
  if (descriptor !== undefined && isOnlyComments(bytes)) return { kind: "nothing" };
  let text: string;
  try {
    text = decodeText(bytes);
  } catch {
    return { kind: "other" };
  }
  return classifyText(component, text);
}

/** Says whether the text is exports of this component. */
export async function classifyText(component: string, text: string): Promise<FormerFile> {
  if (text.trim() === "") return { kind: "nothing" };
  const { schema, validate } = await loadSchema(component, "exports");
  let exports: Record<string, unknown>;
  try {
    exports = parseYaml(text) as Record<string, unknown>;
  } catch {
    return { kind: "other" };
  }
  const violations = validate(exports) ? [] : (validate.errors ?? []);
  const hasOpenKeys = (): boolean => !isDeepStrictEqual(exports, publicPart(exports, schema));
  if (exports?.[SEALED_KEYS] !== undefined) {
    // The component checks the sealed part. Nothing else is needed: the backup store's copy has no other field.
    const isWhole = violations.every(({ keyword }) => keyword === "required") && !hasOpenKeys();
    return isWhole && !exports[WITHOUT_KEYS]
      ? { kind: "exports", exports, hasKeys: true, isSealed: true }
      : { kind: "other" };
  }
  const allowed = exports?.[WITHOUT_KEYS] === true ? isMissingKey : () => false;
  if (!violations.every(allowed)) return { kind: "other" };
  return { kind: "exports", exports, hasKeys: hasOpenKeys() };
}

function isMissingKey({ keyword, parentSchema = {}, params }: Violation): boolean {
  return keyword === "required" && fieldSchema(parentSchema, String(params.missingProperty))?.writeOnly === true;
}
