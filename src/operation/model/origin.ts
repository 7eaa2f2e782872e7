/** Where a run comes from, as its caller says. The history records it unchecked. */
export interface RunOrigin {
  /** The commit of the repository with the imports. */
  commit?: string;
  /** Who has started the run. */
  person?: string;
}
