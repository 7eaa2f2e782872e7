/** What the last run's imports held, beyond the inventory. Release 0.2.0 stored none of these fields. */
export interface State {
  /** The identity of the landscape. */
  identity?: string;
  /** Each as `Kind/name`. */
  administrators?: string[];
  /** The sources that gave no object. The list `objects` itself counts as a source. */
  emptySources?: string[];
  /** The path of each label and annotation that the imports set on the namespace `garden`. */
  gardenNamespaceFields?: string[][];
}
