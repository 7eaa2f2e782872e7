import type { LeafRotation } from "../../credentials/index.ts";

export interface State extends LeafRotation {
  /** Every CA whose serving certificate a webhook pod may still present, as PEM. */
  signers: string;
}
