/** Home of the operands, unless the imports name another. */
export const DefaultManagedNamespace = "openshift-cloud-controller-manager";
/** Holds the user's inputs. Never written to. */
export const OpenshiftConfigNamespace = "openshift-config";
/** Holds configuration that operators write for each other. */
export const OpenshiftManagedConfigNamespace = "openshift-config-managed";

export const operatorNamespace = "openshift-cloud-controller-manager-operator";
export const componentName = "cloud-controller-manager";
export const importsBlock = "cloudControllerManager";

export const controllerAccount = "cloud-controller-manager";
export const nodeManagerAccount = "cloud-node-manager";

export const cloudConfigMap = "cloud-conf";
export const managedCloudConfigMap = "kube-cloud-config";
export const cloudConfigKey = "cloud.conf";
export const cloudCAKey = "ca-bundle.pem";
export const endpointsKey = "endpoints";

export const trustBundleMap = "ccm-trusted-ca";
export const trustBundleKey = "ca-bundle.crt";
