import type { PodServer } from "../../kube/connection/forwarded.ts";
import type { ClusterReader } from "../../kube/reader.ts";

/** As the output shows it: `runtime`, `second`, `garden` or `seed`. */
export type ClusterName = string;

/** Where an installation keeps its Lease and state, within its state's cluster: both are named `groundwork-<name>`. */
export interface Home {
  name: string;
  namespace: string;
}

/** A cluster whose API server the component itself runs in the runtime cluster. It is reached by port-forward. */
export interface DeployedCluster extends Pick<PodServer, "namespace" | "port" | "serverName"> {
  podSelector: string;
  /** Reads the credentials that the runtime cluster holds at this moment. */
  credentials(runtime: ClusterReader, now: Date): Promise<Pick<PodServer, "ca" | "crt" | "key">>;
}
