/** What a program has made for itself in the runtime cluster. */
export interface Leftovers {
  /** The label `manager-identity` of its Secrets. */
  identities: string[];
  leases: string[];
}

export interface State {
  /** Absent while the user has not chosen. */
  enabled?: boolean;
  /** The Extensions whose admission components may be deployed. */
  extensions: string[];
  /** Those of them that have both charts. */
  withBothCharts: string[];
  /** By Extension: how often its pods were restarted to register their webhooks again. */
  restarts: Record<string, number>;
  /** The digest of each pulled archive, by the chart's reference. */
  charts: Record<string, string>;
  /** Of the programs that are being removed. Once a program's objects are gone, nothing else names these. */
  leftovers: Leftovers;
}

export const NO_LEFTOVERS: Leftovers = { identities: [], leases: [] };
