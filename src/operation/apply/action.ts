import { compare, type ApplyOptions, type PlatformChanges } from "../../kube/apply/compare.ts";
import { diff, type FieldChange } from "../../kube/apply/diff.ts";
import { isKind, knownKind, readinessRule } from "../../kube/kinds.ts";
import type { Live } from "../../kube/objects.ts";
import type { Readiness } from "../../kube/readiness.ts";
import { marksFor, overwriteObstacle } from "../ownership/owner.ts";
import type { Identity } from "../model/identity.ts";
import { asShared, sharingObstacle } from "../ownership/shared-namespace.ts";
import type { Desired, Outcome } from "../model/plan.ts";

/** What must be done to bring one object to its desired state. */
export interface Action {
  outcome: Outcome;
  fields: FieldChange[];
  drifted: boolean;
  /** Why the action is not possible, with the remedy. In a message, this text follows the object's name. */
  obstacle?: string;
  platform?: PlatformChanges;
}

const NOTHING: Action = { outcome: "unchanged", fields: [], drifted: false };
const CLAIM_IS_GOING =
  "is being deleted, and all its data will go with it. To keep the data, set persistentVolumeReclaimPolicy: Retain on its " +
  'PersistentVolume now. Then delete the pods that "kubectl describe" lists under "Used By", finished ones too, and run again.';
const CREATE: Action = { ...NOTHING, outcome: "created" };

/** The part of a `borrowed` or `status` object that is merged into the live one. */
export function mergePatchOf({ object, ownership }: Desired): object {
  const { apiVersion: _version, kind: _kind, metadata, ...rest } = object;
  if (ownership === "status") return { status: (object as { status?: unknown }).status };
  const { name: _name, namespace: _namespace, ...names } = metadata;
  return Object.keys(names).length > 0 ? { metadata: names, ...rest } : rest;
}

function mergeAction(desired: Desired, live: Live | undefined): Action {
  // A status may be for an object that the same run creates.
  if (!live && desired.ownership === "borrowed") return { ...NOTHING, obstacle: "does not exist any more. Run again." };
  const fields = diff(mergePatchOf(desired), live ?? {});
  return fields.length > 0 ? { outcome: "changed", fields, drifted: false } : NOTHING;
}

export function applyOptions({ cluster, leave, intent, partial }: Desired, identity: Identity): ApplyOptions {
  return { ...marksFor(identity, cluster), leave, intent, partial };
}

function applyAction(desired: Desired, live: Live, identity: Identity): Action {
  const options = applyOptions(desired, identity);
  const { outcome, fields, drifted, immutableField, platform } = compare(desired.object, live, options);
  const obstacle = overwriteObstacle(desired, live, fields, identity);
  if (obstacle) return { ...NOTHING, obstacle };
  if (live.metadata.deletionTimestamp) return { outcome: "replaced", fields: [], drifted: true };
  if (!immutableField) return { outcome, fields, drifted, platform };
  const replaceable = desired.replaceable ?? (desired.ownership !== "kept" && knownKind(live)?.replaceable);
  const [finalizer] = live.metadata.finalizers ?? [];
  if (replaceable && finalizer === undefined) return { outcome: "replaced", fields, drifted };
  // A deleted object stays, unchangeable, for as long as a finalizer holds it.
  const remedy =
    finalizer === undefined
      ? "Keep the live value, or, if you can afford to lose the object, delete it and run again."
      : `It cannot be replaced either, because the finalizer ${finalizer} holds it. Keep the live value, or use a new name.`;
  return {
    outcome,
    fields,
    drifted,
    obstacle: `cannot be changed in its immutable field ${immutableField}. ${remedy}`,
  };
}

/** A cache: the preview and the write usually compare the same two objects. */
const lastCompared = new WeakMap<Live, { desired: Desired; action: Action }>();

export function actionFor(desired: Desired, live: Live | undefined, identity: Identity): Action {
  const last = live && lastCompared.get(live);
  if (last?.desired === desired) return last.action;
  const action = decideAction(desired, live, identity);
  if (live) lastCompared.set(live, { desired, action });
  return action;
}

function decideAction(desired: Desired, live: Live | undefined, identity: Identity): Action {
  const { ownership } = desired;
  if (ownership === "borrowed" || ownership === "status") return mergeAction(desired, live);
  if (!live) return CREATE;
  if (live.metadata.deletionTimestamp && (ownership === "created" || live.kind === "Namespace")) {
    const obstacle = isKind(live, "PersistentVolumeClaim")
      ? CLAIM_IS_GOING
      : "is being deleted. Run again once it is gone.";
    return { ...NOTHING, obstacle };
  }
  if (ownership === "created") return NOTHING;
  const shared = asShared(desired, live, identity);
  if (shared === desired) return applyAction(desired, live, identity);
  const action = mergeAction(shared, live);
  return { ...action, obstacle: sharingObstacle(live, action.fields) };
}

/** The readiness rule that the object's wave waits for. Undefined if the wave does not wait for this object. */
export function readinessOf({ ready, ownership, object }: Desired): ((live: Live) => Readiness) | undefined {
  if (ready === false) return undefined;
  return ready ?? (ownership === "borrowed" || ownership === "status" ? undefined : readinessRule(object));
}
