/** What a run will store and export. The place of its exports is checked against this. */
export interface ExportsClaim {
  /** What the last run stored; undefined for a new installation. */
  stored: unknown;
  /** The states that this run will store, in order. */
  states: readonly unknown[];
  /** Undefined where they are known only later, as while the garden is down. */
  exports: object | undefined;
  /** The id in the marks of the installation's objects. It may come from a name that someone typed. */
  id: string;
}

/** How a component tells its own installation's exports from all others. */
export interface ExportsOwner {
  /** Why these exports may not be replaced, with the remedy. */
  whyNotReplace(former: Record<string, unknown>, claim: ExportsClaim): string | undefined;
}
