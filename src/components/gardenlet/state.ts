export interface GardenletState {
  seed: string;
  /** The identity of the garden that it belongs to. */
  garden?: string;
  /** The last that ran to the end of a wait. */
  version?: string;
  /** The names of the Secrets with its certificate, and for its bootstrap. */
  secrets: { kubeconfig: string; bootstrap: string };
  /** How often the pods had to start again to read their kubeconfig or the Seed's credentials. */
  restarts: number;
  /** A checksum of the Seed's backup and DNS credentials, as the pods of `restarts` start with them. */
  credentials?: string;
  /** `delete` has passed the guard. */
  deleting?: boolean;
}
