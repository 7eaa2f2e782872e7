// We cannot know which values of someone else's installation are secret. When in doubt, these rules leave a value out.
import type { FieldPath, Finding } from "../../src/imports/findings.ts";
import { isFields } from "../../src/kube/json.ts";
import type { Difference } from "../../src/operation/model/description.ts";
import { assignedIn } from "../../src/operation/redaction/live-objects.ts";
import { MASK } from "../../src/operation/redaction/redactor.ts";

/**
 * The name of a field that holds a credential. Fields that only refer to a credential, such as `secretName`, do not
 * match.
 */
const CREDENTIAL_FIELD =
  /(pass(word|wd|phrase)?|pwd|token|secret|credentials?|authorization|(api|access|private|license)[-_.]?key)$/i;
const CREDENTIAL_WORD = /pass|pwd|token|secret|credential|auth|key|\bpin\b|bearer/i;
const URL_LOGIN = /(?<=:\/\/)[^\s/,]*@/g;
const SWITCH = /^(true|false|)$/i;
/** A count, a port, a version, a quantity or a duration. */
const NUMBER = /^(v?\d{1,5}(\.\d{1,5})?[A-Za-z]{0,2}){1,3}$/;
const WORD = /^([A-Za-z][a-z]{0,15}|[A-Z]{1,5}|)$/;

const LEFT_OUT = "may hold a credential. Add it again, with { fromFile } or { fromEnv } if it does";

function isShortNumber(text: string): boolean {
  return NUMBER.test(text) && !/\d{6}/.test(text);
}

/**
 * Whether the text has only words and small numbers, such as `/metrics`, and neither it nor its name suggests a
 * credential.
 */
function isPlainText(name: string, text: string): boolean {
  if (SWITCH.test(text)) return true;
  const isWords = text.split(/[ .,:/_-]/).every((part) => WORD.test(part) || isShortNumber(part));
  return isWords && !CREDENTIAL_WORD.test(`${name} ${text}`);
}

function mayBeCredential(path: FieldPath, text: string): boolean {
  const name = String(path.at(-1));
  if (path.at(-2) === "podAnnotations") return !isPlainText(name, text);
  if (SWITCH.test(text)) return false;
  return CREDENTIAL_FIELD.test(name) || assignedIn(text).length > 0 || text.search(URL_LOGIN) >= 0;
}

/** Removes the values that may be credentials from the imports, and returns a finding for each. */
export function withoutCredentials(described: object): { imports: object; omitted: Finding[] } {
  const omitted: Finding[] = [];
  const kept = (value: unknown, path: FieldPath): unknown => {
    if (Array.isArray(value)) {
      return value.map((item, index) => kept(item, [...path, index])).filter((item) => item !== undefined);
    }
    if (isFields(value)) {
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, kept(item, [...path, key])]));
    }
    const isText = typeof value === "string" || typeof value === "number";
    if (!isText || !mayBeCredential(path, String(value))) return value;
    omitted.push({ path, message: LEFT_OUT });
    return undefined;
  };
  return { imports: kept(described, []) as object, omitted };
}

function shownValue(name: string, value: unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => shownValue(name, item));
  if (isFields(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, shownValue(`${name} ${key}`, item)]));
  }
  if (typeof value !== "string" && typeof value !== "number") return value;
  const text = String(value);
  // A word on a command line may be a password, and only the program knows what its flags mean.
  const isArgument = /^--|\b(command|args)\b/.test(name);
  const isShown = isPlainText(name, text) && (!isArgument || SWITCH.test(text) || isShortNumber(text));
  return isShown ? value : MASK;
}

/**
 * Masks a difference for printing. For a flag that Groundwork sets too, we know that only a login in a URL can be
 * secret.
 */
export function maskDifference(difference: Difference): Difference {
  const { setting, before, after } = difference;
  if (before === undefined) return difference;
  const isKnownFlag = setting.startsWith("--") && after !== undefined;
  const shown = isKnownFlag ? String(before).replace(URL_LOGIN, `${MASK}@`) : shownValue(setting, before);
  return { ...difference, before: shown };
}
