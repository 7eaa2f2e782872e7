export interface State {
  /** Every CA whose serving certificate a webhook pod may still present, as PEM. */
  signers: string;
  /** The last `certificateRotation.id` that was acted on. */
  rotationId?: string;
  /** Fingerprints of the certificates that the last requested rotation replaces. They let a killed run finish it. */
  replacing?: string[];
}
