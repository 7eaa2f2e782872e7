// Pods that a later part runs beside the control plane, and that call the virtual garden. The control plane says how
// they reach it, and its rotations wait until they hold the new credentials.
import type { ClusterReader } from "../kube/index.ts";

export interface GardenAccessNow {
  address: { server: string; ca?: string; tlsServerName?: string };
  /** The key that signs the garden's tokens. Known only if Groundwork deploys the garden. */
  signer: string | undefined;
}

export interface GardenForPods {
  isDeployed: boolean;
  /** Set if the pods get an expiring token, and not one from a token Secret. */
  tokenRequest: boolean;
  expirationSeconds: number | undefined;
  read(runtime: ClusterReader, garden: ClusterReader): Promise<GardenAccessNow>;
}

/** A label of such a Deployment. Its value is the name of the part. */
export const GARDEN_CLIENT_LABEL = "groundwork/garden-client";
/** Its annotation with the fingerprints of the CAs that its pods trust, and of the key that signed their token. */
export const HELD_CREDENTIALS = "groundwork/garden-credentials";
