import type { FieldChange } from "../../kube/apply/diff.ts";
import type { ClusterReader } from "../../kube/reader.ts";
import type { Change } from "./plan.ts";

export type FieldChanges = Change & { fields: readonly FieldChange[] };

export interface RunningClusters {
  runtime: ClusterReader;
  garden?: ClusterReader;
}

/** A value that may be a credential. The imports hold `{ fromFile: file }` in its place. */
export interface OutsideValue {
  file: string;
  text: string;
  /** The arguments with which kubectl prints it from the runtime cluster. */
  kubectl: string;
}

/** A flag or setting that a run would change. `before` or `after` is absent if the setting is not set on that side. */
export interface Difference {
  object: string;
  setting: string;
  before?: unknown;
  after?: unknown;
}

/** A running installation that another tool made, described as imports. */
export interface Description {
  /** Not validated, and with no Target of a cluster. Undefined fields count as absent. */
  imports: object;
  outside: OutsideValue[];
  /** What the user must know or do, a sentence each. */
  advice: string[];
  /** The flags and settings among the changes of a plan. */
  differences(changes: readonly FieldChanges[]): Difference[];
}
