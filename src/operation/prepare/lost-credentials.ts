import type { V1Deployment, V1Secret } from "@kubernetes/client-node";
import { formatFinding, formatPath, type FieldPath } from "../../imports/findings.ts";
import { faultOfCredential, type Unfilled } from "../../imports/schema/unfilled.ts";
import { isWorkload } from "../../kube/workloads/pods.ts";
import { isApplied } from "../model/desired.ts";
import { secretText } from "../../kube/secret-data.ts";
import { keyOf, clusterRefOf } from "../model/changes.ts";
import { isSecretKind } from "../redaction/redactor.ts";
import type { Desired } from "../model/plan.ts";
import type { Preview } from "./preview.ts";
import type { Session } from "../session/session.ts";
import type { LiveCache } from "../session/live-cache.ts";

/** An object may name the block of the imports that fills it. That block is then not blamed for any other object. */
type Filled = Desired & { filledFrom?: FieldPath };

/**
 * The places in an object that may hold credentials: the keys of a Secret or a sensitive ConfigMap, or a workload's
 * variables.
 */
function valuesOf(object: object | undefined, { object: wanted, sensitive }: Desired): Map<string, string> {
  const { data = {} } = (object ?? {}) as V1Secret;
  if (isSecretKind(wanted.kind)) return new Map(Object.keys(data).map((key) => [key, secretText({ data }, key) ?? ""]));
  if (sensitive) return new Map(Object.entries(data));
  const containers = (object as V1Deployment | undefined)?.spec?.template?.spec?.containers ?? [];
  const variables = containers.flatMap(({ env = [] }) => env);
  return new Map(variables.flatMap(({ name, value }) => (value === undefined ? [] : [[name, value] as const])));
}

function isBelow(path: FieldPath, block: FieldPath | undefined): boolean {
  return block?.every((step, index) => path[index] === step) ?? false;
}

/**
 * Whether this unfilled field is the reason why `key` would become `text`, or would be removed if `text` is undefined.
 */
function explains({ path, text: given, whole }: Unfilled, key: string, text: string | undefined): boolean {
  if (given === undefined) return !text && (whole || path.at(-1) === key);
  return given === text && (given !== "" || path.at(-1) === key);
}

/** A Secret that the run has read and does not write, and that holds exactly this text under this key. */
function sourceOf(session: Session, cache: LiveCache, written: Set<string>, key: string, text: string) {
  const found = [...cache.objects.values()].find(
    (read) =>
      read.ref.kind === "Secret" && !written.has(keyOf(read)) && secretText(cache.peek<V1Secret>(read), key) === text,
  );
  return found && session.describe(found);
}

/**
 * Reasons to refuse: live credentials that the run would empty, drop or overwrite with a placeholder, because a secret
 * field or a referenced Secret was never filled in. A key that the imports leave out is removed on purpose.
 */
export function lostCredentials(session: Session, cache: LiveCache, { stages }: Preview): string[] {
  const objects: Filled[] = (stages[0]?.objects.flat() ?? []).filter(isApplied);
  const written = new Set(objects.map((desired) => keyOf(clusterRefOf(desired))));
  const { unfilled, locate } = session.input;
  const unclaimed = unfilled.filter(({ path }) => !objects.some(({ filledFrom }) => isBelow(path, filledFrom)));

  /** Says what is wrong, and where. */
  function causeOf({ object, filledFrom }: Filled, key: string, text: string | undefined): string | undefined {
    // A variable may be emptied or dropped on purpose.
    if (isWorkload(object) && !text) return undefined;
    const fields = filledFrom ? unfilled.filter(({ path }) => isBelow(path, filledFrom)) : unclaimed;
    const field = fields.find((one) => explains(one, key, text));
    if (field) return formatFinding({ path: field.path, message: field.fault, ...locate(field.path) });

    const fault = text === undefined || object.kind !== "Secret" ? undefined : faultOfCredential(text);
    const source = fault && sourceOf(session, cache, written, key, text ?? "");
    if (!source) return undefined;
    const cause = `${filledFrom ? `${formatPath(filledFrom)}: ` : ""}${source}, key ${key}: ${fault}`;
    session.warn(cause);
    return cause;
  }

  return objects.flatMap((desired) => {
    const place = clusterRefOf(desired);
    const before = valuesOf(cache.peek(place), desired);
    const after = valuesOf(desired.object, desired);
    return [...new Set([...before.keys(), ...after.keys()])].flatMap((key) => {
      const cause = causeOf(desired, key, after.get(key));
      if (cause === undefined || faultOfCredential(before.get(key) ?? "") !== undefined) return [];
      return (
        `${cause}, so the value of ${key} in ${session.describe(place)} would be lost. ` +
        "Fill it in. If you want to remove the value, leave the field out, or first remove the live value."
      );
    });
  });
}
