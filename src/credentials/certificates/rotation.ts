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
  /** Set if the state can hold only one change of CA. A second rotation must then wait for the first to end. */
  oneAtATime?: boolean;
  /** For leaves that are kept only in their Secrets: the live leaves, and the last run's `retired`. */
  leaves?: { live: readonly (string | undefined)[]; retired: string[] | undefined };
}

export interface Rotation {
  /** This run starts a rotation. */
  requested: boolean;
  /** No CA that works may be replaced now. */
  blocked: boolean;
  /** The rotation id to store. */
  id: string | undefined;
  /**
   * The fingerprints of the leaves to replace. They are stored, so that the next run can finish a rotation that was
   * killed.
   */
  retired: string[] | undefined;
  pending: string[];
}

/** Says whether this run starts a requested rotation. With `rotate`, a rotation that is under way must end first. */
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

/** What the state keeps about requested rotations, for leaves that are kept only in their Secrets. */
export interface LeafRotation {
  /** The last `certificateRotation.id` that was acted on. */
  rotationId?: string;
  /** Fingerprints of the certificates that the last requested rotation replaces. They let a killed run finish it. */
  replacing?: string[];
}

/** Plans the rotation of the `live` leaves of a CA that is always the user's, and says what to store about it. */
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

/** What all certificate decisions of one run share. */
export interface PlanContext {
  now: Date;
  /** Absent if the component has no way to request a rotation. */
  rotation?: Rotation;
}

export function isRetired(crt: string | undefined, { rotation }: PlanContext): boolean {
  return rotation?.requested === true || fingerprintsOf(crt).some((each) => rotation?.retired?.includes(each));
}
