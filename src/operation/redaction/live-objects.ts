// Without imports, nothing says which values of a live object are secret. These rules err on the side of masking.
import { isFields } from "../../kube/json.ts";
import type { Live } from "../../kube/objects.ts";
import { secretText } from "../../kube/secret-data.ts";
import { isSecretKind, MASK } from "./redactor.ts";

/** The values of these keys are ordinary words that appear in many messages. */
const PLAIN_KEYS = ["namespace", "format"];
const SECRET_NAME = /pass|token|secret|key|credential/i;
/**
 * An assignment of a secret in YAML, JSON, INI, a flag or a header. A file path is not secret: it only says where the
 * secret is.
 */
const ASSIGNMENT =
  /(?:(?:password|passwd|token|secret|credentials?|key)(?:-data)?["']?[ \t]*[:=]|\bBearer )[ \t]*(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"',{[|>][^\s",]*))/gi;
const PLAIN_VALUE = /^(\/|\$\(|https?:\/\/[^@?]*$|(true|false|null)$)/;
/** A variable's value of this length may be a secret, whatever its name. */
const SHORTEST_UNNAMED = 12;
/** Lists of names with values. */
const PAIRS = ["env", "httpHeaders"];
const PLAIN_ANNOTATION = /^(groundwork\/(?!history$|contested$)|deployment\.kubernetes\.io\/)/;

/** The values that a text assigns to names such as `password`. */
export function assignedIn(text: string): string[] {
  const values = [...text.matchAll(ASSIGNMENT)].map(([, double, single, bare]) => double ?? single ?? bare ?? "");
  return values.filter((value) => !PLAIN_VALUE.test(value));
}

/** Whether the annotation is one that Groundwork or Kubernetes writes, and that holds nobody's values. */
export function isPlainAnnotation(key: string): boolean {
  return PLAIN_ANNOTATION.test(key);
}

function secretsWithin(value: unknown, key = ""): string[] {
  if (typeof value === "string") return assignedIn(value);
  if (Array.isArray(value)) return value.flatMap((item) => secretsWithin(item, key));
  if (!isFields(value)) return [];
  if (!PAIRS.includes(key)) return Object.entries(value).flatMap(([name, inner]) => secretsWithin(inner, name));
  const text = typeof value.value === "string" ? value.value : "";
  const suspect = SECRET_NAME.test(String(value.name)) || text.length >= SHORTEST_UNNAMED;
  return suspect && !PLAIN_VALUE.test(text) ? [text] : [];
}

/** Every value of a Secret and the credentials within each; of any other object, what looks like a credential. */
export function secretsIn(live: Live): string[] {
  const data = isFields(live.data) ? (live.data as Record<string, string>) : {};
  const keys = Object.keys(data).filter((key) => !PLAIN_KEYS.includes(key));
  if (!isSecretKind(live.kind)) {
    const named = keys
      .filter((key) => /(password|token|secret|credentials?)$/i.test(key))
      .map((key) => data[key] ?? "");
    return [...named, ...secretsWithin([live.spec, data])];
  }
  return keys.map((key) => secretText({ data }, key) ?? "").flatMap((text) => [text, ...assignedIn(text)]);
}

function mapValues(fields: Record<string, unknown>, show: (key: string, value: unknown) => unknown): unknown {
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, show(key, value)]));
}

/**
 * The object without the values of a Secret, of variables, and of other tools' annotations. All other text goes through
 * `mask`. A container's termination message is hidden too, because it may begin in the middle of a secret.
 */
export function maskLive(live: Live, mask: (text: string) => string): unknown {
  const isHidden = (within: string, key: string): boolean =>
    within === "binaryData" ||
    (within === "data" && isSecretKind(live.kind)) ||
    (within === "annotations" && !isPlainAnnotation(key)) ||
    (within === "terminated" && key === "message") ||
    (PAIRS.includes(within) && key === "value");
  const show = (value: unknown, within: string): unknown => {
    if (typeof value === "string") return mask(value);
    if (Array.isArray(value)) return value.map((item) => show(item, within));
    return isFields(value)
      ? mapValues(value, (key, inner) => (isHidden(within, key) ? MASK : show(inner, key)))
      : value;
  };
  // Keep who wrote the object and when, but not the long lists of their fields.
  const managedFields = live.metadata.managedFields?.map(({ fieldsV1: _fields, ...entry }) => entry);
  return show({ ...live, metadata: { ...live.metadata, ...(managedFields && { managedFields }) } }, "");
}
