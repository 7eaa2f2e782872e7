/** What the last run's imports held, where the inventory does not tell. Release 0.2.0 stored none of it. */
export interface State {
  /** The landscape that they named. */
  identity?: string;
  /** As `Kind/name`. */
  administrators?: string[];
  /** The sources, or the list itself, that gave no object. */
  emptySources?: string[];
  /** The path of each label and annotation that they gave the namespace garden. */
  gardenNamespaceFields?: string[][];
}
