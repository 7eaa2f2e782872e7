import type { FieldChange } from "../../kube/apply/diff.ts";
import { isFields } from "../../kube/json.ts";
import type { KubeObject } from "../../kube/objects.ts";
import type { Desired } from "../model/plan.ts";
import { maskChartValues, maskFormerChartValues } from "./chart-values.ts";
import { formerValue } from "./former-values.ts";
import { isSecretKind, MASK } from "./redactor.ts";

const HIGHEST_PORT = 65_535;
const DATA = new Set<unknown>(["data", "binaryData", "stringData"]);
/** kubectl keeps a whole copy of the object there, values included. */
const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

function isSensitive({ object, sensitive }: Desired): boolean {
  return isSecretKind(object.kind) || sensitive === true;
}

function masked(value: unknown): unknown {
  return isFields(value) ? Object.fromEntries(Object.keys(value).map((key) => [key, MASK])) : MASK;
}

/**
 * A PIN or an account number may come from `fromEnv` or `fromFile`. Smaller numbers are counts and ports, which would
 * match by chance.
 */
function isMaskedNumber(value: number, redact: (text: string) => string): boolean {
  return Math.abs(value) > HIGHEST_PORT && redact(String(value)) === MASK;
}

/** Applies `redact` to every text within, for secret values that the imports put into flags, variables or configs. */
export function redacted(value: unknown, redact: (text: string) => string): unknown {
  if (typeof value === "string") return redact(value);
  if (typeof value === "number") return isMaskedNumber(value, redact) ? MASK : value;
  if (Array.isArray(value)) return value.map((item) => redacted(item, redact));
  return isFields(value) ? Object.fromEntries(Object.entries(value).map(([k, v]) => [k, redacted(v, redact)])) : value;
}

function maskMetadata(metadata: KubeObject["metadata"], redact: (text: string) => string): object {
  const isAddress = (key: string): boolean => key === "name" || key === "namespace";
  return Object.fromEntries(
    Object.entries(metadata).map(([key, value]) => [key, isAddress(key) ? value : redacted(value, redact)]),
  );
}

/** The object with its kind, name and keys, but none of its secret values. */
export function maskObject(desired: Desired, redact: (text: string) => string): KubeObject {
  const parts = Object.entries(desired.object).map(([key, value]: [string, unknown]) => {
    if (value === undefined || ["apiVersion", "kind"].includes(key)) return [key, value];
    if (key === "metadata") return [key, maskMetadata(desired.object.metadata, redact)];
    return [
      key,
      isSensitive(desired) && DATA.has(key)
        ? masked(value)
        : redacted(maskChartValues(desired, [key], value, redact), redact),
    ];
  });
  return Object.fromEntries(parts) as KubeObject;
}

export function maskField(desired: Desired, field: FieldChange, redact: (text: string) => string): FieldChange {
  const secret = (isSensitive(desired) && DATA.has(field.path[0])) || field.path.includes(LAST_APPLIED);
  const show = (value: unknown, maskChart: typeof maskChartValues): unknown =>
    secret ? masked(value) : redacted(maskChart(desired, field.path, value, redact), redact);
  const before = show(field.before, maskFormerChartValues);
  const after = show(field.after, maskChartValues);
  return {
    path: field.path,
    ...("before" in field && { before: formerValue({ path: field.path, before, after }) }),
    ...("after" in field && { after }),
  };
}
