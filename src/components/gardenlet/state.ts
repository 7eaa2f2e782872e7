export interface GardenletState {
  seed: string;
  /** The identity of the garden that the gardenlet belongs to. */
  garden?: string;
  /** The UID of that garden's namespace `kube-system`. A restore keeps it, and a new garden of the same identity does not. */
  gardenUid?: string;
  /** The version of the last run that finished. */
  version?: string;
  /** The names of the Secrets with the gardenlet's kubeconfig and with its bootstrap kubeconfig. */
  secrets: { kubeconfig: string; bootstrap: string };
  /** How often the pods were restarted to read a new kubeconfig or new credentials of the Seed. */
  restarts: number;
  /** The checksum of the Seed's backup and DNS credentials at the last of those restarts. */
  credentials?: string;
  /** The marker's `rollout` when the last run finished. */
  rollout?: string;
  /** The ids of the lost clusters whose Seed this cluster has taken over. */
  replaces?: string[];
  /** The Seed has had Shoots whose control planes are lost, and the imports have not released them yet. */
  shootsHeld?: boolean;
  /** `delete` has passed the guard. */
  deleting?: boolean;
}
