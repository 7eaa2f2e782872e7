import type { Provided } from "../../components/gardener/index.ts";
import type { ClusterAccess } from "../../imports/kubeconfig/index.ts";
import type { DeployedCluster } from "../../operation/model/places.ts";

/** What the control plane gives to the later parts. All of it is known from the imports, with no network. */
export interface ControlPlaneOutputs {
  runtime: ClusterAccess;
  /** A placeholder if the garden is deployed. */
  garden: ClusterAccess;
  /** Set if the control plane runs the garden's kube-apiserver. The parts then reach it by port-forward. */
  deployed: DeployedCluster | undefined;
  /** Undefined if the control plane's imports have an error. */
  settings: Provided | undefined;
}
