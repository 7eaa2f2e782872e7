/** Everything that matters stands in the objects themselves. */
export type State = Record<string, never>;
