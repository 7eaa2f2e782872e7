// The kube-apiserver and kube-controller-manager of a virtual garden that Groundwork deploys.
// Other modules import only this file.
export { DEPLOYED_GARDEN } from "./connection.ts";
export { awaitsLoadBalancer, decideKubeApiServer, type KubeApiServerDecision } from "./decide/index.ts";
export { KUBE_API_SERVER_OBJECTS_TO_PURGE } from "./deletion.ts";
export {
  API_SERVER_DEPLOYMENT,
  API_SERVER_HOST,
  CONTROLLER_MANAGER_DEPLOYMENT,
  KUBE_CHAIN_TITLES,
  SERVER_TRUST,
  SERVICE_ACCOUNT_KEYS,
  type KubeChainName,
} from "./names.ts";
export type { SeedAuthorizer } from "./objects/material.ts";
export { exposureOf } from "./objects/outside-names.ts";
export { observeKubeApiServer, readTokenSigner, type LiveKubeApiServer } from "./observe/index.ts";
export { readKubeApiServerSettings } from "./settings/index.ts";
export type { KubeApiServerSettings } from "./settings/model.ts";
export { kubeApiServerStageAt, type GardenAccess, type KubeApiServerStage } from "./stage.ts";
export { finalKubeApiServerState, type KubeApiServerState } from "./state.ts";
