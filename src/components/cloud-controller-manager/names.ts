/** The namespace of the workloads, unless the imports name another. */
export const DefaultManagedNamespace = "openshift-cloud-controller-manager";
/** Holds the user's inputs. Groundwork never writes to it. */
export const OpenshiftConfigNamespace = "openshift-config";
/** Holds configuration that operators write for each other. */
export const OpenshiftManagedConfigNamespace = "openshift-config-managed";

export const OPERATOR_NAMESPACE = "openshift-cloud-controller-manager-operator";
export const NAME = "cloud-controller-manager";
export const BLOCK = "cloudControllerManager";

export const CONTROLLER_ACCOUNT = "cloud-controller-manager";
export const NODE_MANAGER_ACCOUNT = "cloud-node-manager";

export const CLOUD_CONFIG_MAP = "cloud-conf";
export const MANAGED_CLOUD_CONFIG_MAP = "kube-cloud-config";
export const CLOUD_CONFIG_KEY = "cloud.conf";
export const CLOUD_CA_KEY = "ca-bundle.pem";
export const ENDPOINTS_KEY = "endpoints";

export const TRUST_BUNDLE_MAP = "ccm-trusted-ca";
export const TRUST_BUNDLE_KEY = "ca-bundle.crt";
