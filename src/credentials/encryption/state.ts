import type { Key } from "./keys.ts";
import type { Rules } from "./rules.ts";

// These types are a stored format, with each configuration as YAML. When you add a field, its absence must keep the
// former meaning.

/**
 * How far the rewriting has come: the finished resources, the current resource, and its last rewritten
 * `namespace/name`.
 */
export interface RewriteProgress {
  done: string[];
  resource?: string;
  after?: string;
}

export interface EncryptionChange<Configuration = Rules> {
  target: Configuration;
  /** `read`: pods learn to read the target's keys. `write`: they encrypt with them, and every object is rewritten. */
  step: "read" | "write";
  exported: boolean;
  progress?: RewriteProgress;
}

/** What the API server reads and writes with. */
export interface Encryption<Configuration = Rules> {
  /** Reads all that was written before `change` began. */
  active: Configuration;
  /** Every object is known to be under the first key of its resource. */
  uniform: boolean;
  change?: EncryptionChange<Configuration>;
  /** Some pods may still have the keys that were retired last. */
  dropping?: boolean;
  rotationId?: string;
  /** The user chose the configuration, or the target of `change`. If this is absent, the known fingerprints decide. */
  own?: boolean;
}

export interface EncryptionState<Configuration = Rules> extends Encryption<Configuration> {
  /** The rest of the key ring. */
  retired: Key[];
}

/** The key record, which is kept in the garden with the data. It holds no secret: keys are named by `idOf`. */
export interface KeyRecord {
  /** The keys that objects in etcd may be encrypted with. */
  needed: string[];
  /** The keys that objects in a backup of etcd may be encrypted with. */
  retired: string[];
  /** The id of the last rotation that has ended. */
  rotationId?: string;
}

/** The state to store after a run has succeeded with this state. */
export function afterRun<Configuration>(
  { dropping: _done, ...state }: EncryptionState<Configuration>,
  exported: boolean,
): EncryptionState<Configuration> {
  return state.change && exported ? { ...state, change: { ...state.change, exported } } : state;
}

/** The state with each of its configurations in another form. */
export function mapConfigurations<From, To>(
  { active, change, ...rest }: EncryptionState<From>,
  convert: (configuration: From) => To,
): EncryptionState<To> {
  return { ...rest, active: convert(active), ...(change && { change: { ...change, target: convert(change.target) } }) };
}

export function withProgress<Configuration>(
  state: EncryptionState<Configuration>,
  progress: RewriteProgress,
): EncryptionState<Configuration> {
  return { ...state, change: state.change && { ...state.change, progress } };
}
