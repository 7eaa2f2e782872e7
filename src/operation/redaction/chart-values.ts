// No schema says which of a chart's values are secret. A value that came from a variable or a file's text is known,
// and masked everywhere. For all other values, the name of the field decides.
import type { FieldChange } from "../../kube/apply/diff.ts";
import { isFields } from "../../kube/json.ts";
import type { Desired } from "../model/plan.ts";
import { assignedIn } from "./live-objects.ts";
import { looksLikeKey, MASK } from "./redactor.ts";

type Path = FieldChange["path"];
type Redact = (text: string) => string;

const SECRET_NAME =
  /passw|passphrase|pwd|token|secret|credential|creds|kubeconfig|dockerconfig|connectionstring|rawchart|(key|keys|keyid|keydata|pass|pin|salt|auth|authorization|cookie|dsn)$/;
/** Names of fields that only say where a secret is, and Kubernetes' own fields that end in `key`. */
const HARMLESS_NAME = /(name|namespace|ref|path)$|^(imagepullsecrets|topologykey|matchlabelkeys)$/;
/** In these lists, `key` is a label or a taint. */
const SELECTORS = new Set(["tolerations", "matchExpressions", "matchFields", "taints"]);
const PRIVATE_KEY = /PRIVATE KEY-----/;

const IMAGE_FIELD = /(image|repository|tag|version|digest)$/i;
/** Versions, quantities, durations and common settings. */
const SETTING =
  /^(v?\d{1,3}(\.\d{1,4}){1,2}(-(alpha|beta|rc|dev)[\d.]*)?|\d{1,4}(m|[KMGT]i?|ms|s|h|%)|debug|info|warn|error|json|text|true|false|Always|IfNotPresent|Never|)$/;
const HIGHEST_PORT = 65_535;

function isSecretName(name: string, parent: string | undefined): boolean {
  if (name === "key" && SELECTORS.has(parent ?? "")) return false;
  const letters = name.toLowerCase().replace(/[^a-z]/g, "");
  return SECRET_NAME.test(letters) && !HARMLESS_NAME.test(letters);
}

/** The names that lead to a value. A list's item counts with its `name`, as in a container's variables, or with the flag before it. */
function namesAlong(root: unknown, path: Path): string[] {
  const names: string[] = [];
  let held = root;
  for (const step of path) {
    const isNamedItem = typeof step === "string" && /^\[.*\]$/.test(step);
    if (typeof step === "string") names.push(isNamedItem ? step.slice(1, -1) : step);
    if (typeof step === "number" && Array.isArray(held)) names.push(...itemName(held, step));
    held = typeof held === "object" && held !== null ? (held as Record<string | number, unknown>)[step] : undefined;
  }
  return names;
}

function itemName(list: readonly unknown[], index: number): string[] {
  const item = list[index];
  const before = String(list[index - 1]);
  if (/^-[\w-]+$/.test(before) && !String(item).startsWith("--")) return [before];
  return isFields(item) && typeof item.name === "string" ? [item.name] : [];
}

/** Applies `show` to each text and number of a value that stands at `path`, if it lies within a chart's values. */
function mapChartValues(
  { object, chartFields = [] }: Desired,
  path: Path,
  value: unknown,
  show: (value: string | number, names: string[]) => unknown,
): unknown {
  const visit = (inner: unknown, names: string[]): unknown => {
    if (Array.isArray(inner)) return inner.map((item, index) => visit(item, [...names, ...itemName(inner, index)]));
    if (isFields(inner)) {
      return Object.fromEntries(Object.entries(inner).map(([key, item]) => [key, visit(item, [...names, key])]));
    }
    const isWithin = chartFields.some((field) => field.every((step, index) => names[index] === step));
    return isWithin && (typeof inner === "string" || typeof inner === "number") ? show(inner, names) : inner;
  };
  return chartFields.length > 0 ? visit(value, namesAlong(object, path)) : value;
}

function shown(value: string | number, names: string[], redact: Redact): string | number {
  const isSecretField = names.at(-1) !== "name" && names.some((name, index) => isSecretName(name, names[index - 1]));
  const text = String(value);
  if (isSecretField || redact(text) === MASK || PRIVATE_KEY.test(text) || looksLikeKey(text)) return MASK;
  if (typeof value === "number") return value;
  // Known secrets go first, because they are recognised only while they are whole.
  return assignedIn(text).reduce((rest, secret) => rest.replaceAll(secret, MASK), redact(text));
}

/** The desired value at `path`, without the secrets among its chart values. */
export function maskChartValues(desired: Desired, path: Path, value: unknown, redact: Redact): unknown {
  return mapChartValues(desired, path, value, (inner, names) => shown(inner, names, redact));
}

/**
 * The same for a live value. The imports no longer say whether it came from a variable, so it is shown only if it
 * cannot be a secret: it is an image or a common setting, or the imports still have that line in plain text.
 */
export function maskFormerChartValues(desired: Desired, path: Path, value: unknown, redact: Redact): unknown {
  const plain = new Set<string>();
  mapChartValues(desired, [], desired.object, (inner, names) => {
    for (const line of String(shown(inner, names, redact)).split("\n")) plain.add(line);
  });
  return mapChartValues(desired, path, value, (inner, names) => {
    const known = shown(inner, names, redact);
    if (typeof known === "number") return Math.abs(known) <= HIGHEST_PORT || plain.has(String(known)) ? known : MASK;
    if (IMAGE_FIELD.test(names.at(-1) ?? "") || SETTING.test(known)) return known;
    const lines = known.split("\n").map((line) => (line === "" || plain.has(line) ? line : MASK));
    return lines.join("\n");
  });
}

/** A chart may indent, quote or cut a text. Its lines and its longer words survive that. */
export function piecesOf(text: string): string[] {
  const pieces = [text, ...text.split("\n"), ...(text.match(/[\p{L}\p{N}_+/=.-]{6,}/gu) ?? [])];
  // Go escapes these three characters in JSON.
  const escape = (character: string): string => `\\u00${character.charCodeAt(0).toString(16)}`;
  return [...pieces, JSON.stringify(text).slice(1, -1).replace(/[<>&]/g, escape)];
}

/** What output must not show of these values, wherever a chart puts them. */
export function secretsAmong(values: object, redact: Redact): string[] {
  const secrets: string[] = [];
  const desired = { cluster: "", object: values as Desired["object"], chartFields: [[]] };
  mapChartValues(desired, [], values, (inner, names) => {
    const text = String(inner);
    const isSecret = shown(inner, names, redact) === MASK || redact(text) !== text;
    secrets.push(...(isSecret ? piecesOf(text) : assignedIn(text)));
  });
  return secrets;
}
