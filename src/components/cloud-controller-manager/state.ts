/** All else that matters stands in the objects themselves. */
export interface State {
  /** Of the hosted cluster, if that has the objects. */
  clusterUid?: string;
}
