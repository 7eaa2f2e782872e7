import type { Key } from "./keys.ts";
import type { Rules } from "./rules.ts";

// These types are a stored format, with each configuration as YAML. A new field's absence must mean what it meant before.

/** How far the rewriting has come: whole resources, and the last `namespace/name` of the one under way. */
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
  /** Pods are still giving up the keys that were retired last. */
  dropping?: boolean;
  rotationId?: string;
  /** The user chose the configuration, or the target of `change`. Where it is absent, the known fingerprints tell. */
  own?: boolean;
}

export interface EncryptionState<Configuration = Rules> extends Encryption<Configuration> {
  /** The rest of the key ring. */
  retired: Key[];
}

/** What is noted beside the data, with no secret. Keys are named by `idOf`. */
export interface KeyRecord {
  /** May encrypt something in etcd. */
  needed: string[];
  /** May encrypt something in a backup of etcd. */
  retired: string[];
  /** Of the last rotation that has ended. */
  rotationId?: string;
}

/** What a run that ends well with this state has settled. */
export function afterRun<Configuration>(
  { dropping: _done, ...state }: EncryptionState<Configuration>,
  exported: boolean,
): EncryptionState<Configuration> {
  return state.change && exported ? { ...state, change: { ...state.change, exported } } : state;
}

/** The state with each of its configurations in another form. */
export function converted<From, To>(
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
