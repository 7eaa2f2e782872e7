// How the control plane tells gardenlets where a deployed garden is. Gardener forbids them the host name of a user's
// certificate: that certificate may be renewed under another CA, and every gardenlet would be locked out.
import { configMapRef } from "../kube/index.ts";
import { GARDEN_NAMESPACE } from "./names.ts";

/** What the imports say of a garden that clients outside the runtime cluster can reach. */
export interface Exposure {
  /** Its URL under the garden's own CA, if the imports determine one. */
  server: string | undefined;
  /** That URL needs the load balancer's address or the node port, so only `GARDEN_ADDRESS` has it. */
  isAssigned: boolean;
  /** The host name at which the garden serves the user's certificate. */
  sniHost: string | undefined;
  /** Every host name and IP address for which it has a certificate, except for those of the load balancer. */
  hosts: string[];
  /** The load balancer admits only some networks. */
  isRestricted: boolean;
}

/** In the garden, while its Service is a LoadBalancer or a NodePort. Its data is a `PublishedAddress`. */
export const GARDEN_ADDRESS = configMapRef(GARDEN_NAMESPACE, "groundwork-garden-address");

export type PublishedAddress = Partial<{
  /** The garden's URL under its own CA. */
  server: string;
  /** The load balancer's addresses, separated by spaces. */
  balancer: string;
  /** The DNS records that the garden's names need, one on each line. */
  dnsRecords: string;
}>;
