import { configMapRef, deploymentRef } from "../../../kube/index.ts";
import type { ChainTitles } from "../common/chains.ts";
import { gardenObjectName, NAMESPACE, namespacedRef } from "../common/names.ts";

export const API_SERVER = gardenObjectName("kube-apiserver");
export const API_SERVER_HOST = `${API_SERVER}.${NAMESPACE}.svc`;
export const SECURE_PORT = 8443;
export const CONTROLLER_MANAGER = gardenObjectName("kube-controller-manager");
export const FRONT_PROXY_USER = "system:kube-aggregator";
export const ADMINISTRATOR = "virtual-garden:admin";

export const API_SERVER_SERVICE = namespacedRef("v1", "Service", API_SERVER);
export const API_SERVER_DEPLOYMENT = deploymentRef(NAMESPACE, API_SERVER);
export const CONTROLLER_MANAGER_DEPLOYMENT = deploymentRef(NAMESPACE, CONTROLLER_MANAGER);

/** Each is also a field of `virtualGarden.rotation`. */
export type KubeChainName = "serverCA" | "clientCA" | "frontProxyCA";

export const KUBE_CHAIN_TITLES: Record<KubeChainName, ChainTitles> = {
  serverCA: { party: "virtual garden", ca: "virtual garden's server CA", tls: "kube-apiserver certificate" },
  clientCA: {
    party: "virtual garden's clients",
    ca: "virtual garden's client CA",
    tls: "kube-controller-manager certificate",
    client: "administrator certificate",
  },
  frontProxyCA: { party: "front proxy", ca: "front-proxy CA", tls: "front-proxy certificate" },
};

/** Each Secret holds its chain's main leaf as `tls.crt` and `tls.key`. All but the first also hold `ca.crt`. */
export const KUBE_CHAIN_SECRETS: Record<KubeChainName, string> = {
  serverCA: API_SERVER,
  clientCA: CONTROLLER_MANAGER,
  frontProxyCA: gardenObjectName("kube-aggregator"),
};
/** Holds the server CAs. It is a Secret of its own, so that adding a CA does not restart the kube-apiserver. */
export const SERVER_TRUST = `${API_SERVER}-ca`;
export const SERVICE_ACCOUNT_KEYS = {
  name: gardenObjectName("service-account-key"),
  key: "signing.key",
  accepted: "accepted.pub",
};

export const ENCRYPTION_SECRET = { name: `${API_SERVER}-encryption-config`, key: "encryption-config.yaml" };

/** In the garden: the CAs that aggregated API servers trust. */
export const PUBLISHED_TRUST = configMapRef("kube-system", "extension-apiserver-authentication");

/** An annotation on the kube-apiserver's Deployment, set while its pods call the seed authorizer. */
export const AUTHORIZER_MARK = "groundwork/seed-authorizer";
