import { fingerprintsOf } from "./material.ts";

export const REQUESTED = "a rotation was requested";

/** What the imports ask for. */
export interface RotationRequest {
  /** Rotates once for each new value. */
  id?: string;
  /** Rotates on every run. */
  rotate?: boolean;
}

export interface RotationHistory {
  /** The last id that was acted on. */
  id: string | undefined;
  /** Nothing is installed yet, so there is nothing to rotate. */
  fresh?: boolean;
  changingCA?: boolean;
  /** Set where a state has room for only one change of CA: another must wait for its end. */
  oneAtATime?: boolean;
  /** Where leaves lie only in their Secrets: those, and what `retired` was in the last run. */
  leaves?: { live: readonly (string | undefined)[]; retired: string[] | undefined };
}

export interface Rotation {
  /** This run starts one. */
  requested: boolean;
  /** No CA that works may be replaced now. */
  blocked: boolean;
  /** To be stored. */
  id: string | undefined;
  /** To be stored: fingerprints of the leaves to replace, by which the next run finishes a killed one. */
  retired: string[] | undefined;
  pending: string[];
}

/** Says whether this run starts a requested rotation. `rotate` first lets the one under way end. */
export function planRotation({ id, rotate = false }: RotationRequest, history: RotationHistory): Rotation {
  const { fresh = false, changingCA = false, oneAtATime = false, leaves } = history;
  const live = leaves?.live.flatMap(fingerprintsOf) ?? [];
  const underWay = changingCA || live.some((each) => leaves?.retired?.includes(each));
  const blocked = underWay && oneAtATime;
  const newId = id !== undefined && id !== history.id;
  const requested = !blocked && (newId || (rotate && !fresh && !underWay));
  return {
    requested,
    blocked,
    id: requested ? (id ?? history.id) : history.id,
    retired: requested ? live : leaves?.retired,
    pending:
      newId && blocked ? [`Begin the certificate rotation ${id}: the one under way must end first. Run again.`] : [],
  };
}

/** What a state keeps of requested rotations, where the leaves lie only in their Secrets. */
export interface LeafRotation {
  /** The last `certificateRotation.id` that was acted on. */
  rotationId?: string;
  /** Fingerprints of the certificates that the last requested rotation replaces. They let a killed run finish it. */
  replacing?: string[];
}

/** The rotation of the `live` leaves of a CA that is always the user's, and what to store of it. */
export function planLeafRotation(
  { id, rotate }: RotationRequest,
  stored: LeafRotation | undefined,
  live: readonly (string | undefined)[],
): { rotation: Rotation; toStore: LeafRotation } {
  const history = { id: stored?.rotationId, leaves: { live, retired: stored?.replacing } };
  const rotation = planRotation({ id: id || undefined, rotate }, history);
  const { id: rotationId, retired: replacing } = rotation;
  return { rotation, toStore: { ...(rotationId && { rotationId }), ...(replacing && { replacing }) } };
}

/** What every decision of a run goes by. */
export interface Occasion {
  now: Date;
  /** Absent where none can be requested. */
  rotation?: Rotation;
}

export function isRetired(crt: string | undefined, { rotation }: Occasion): boolean {
  return rotation?.requested === true || fingerprintsOf(crt).some((each) => rotation?.retired?.includes(each));
}
