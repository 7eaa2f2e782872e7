/** The state is small, because everything else can be read from the live objects. */
export interface State {
  /** The UID of the hosted cluster, if the controller runs there. */
  clusterUid?: string;
}
