export interface GardenletState {
  seed: string;
  /** The identity of the garden that the gardenlet belongs to. */
  garden?: string;
  /** The version of the last run that finished. */
  version?: string;
  /** The names of the Secrets with the gardenlet's kubeconfig and with its bootstrap kubeconfig. */
  secrets: { kubeconfig: string; bootstrap: string };
  /** How often the pods were restarted to read a new kubeconfig or new credentials of the Seed. */
  restarts: number;
  /** The checksum of the Seed's backup and DNS credentials at the last of those restarts. */
  credentials?: string;
  /** `delete` has passed the guard. */
  deleting?: boolean;
}
