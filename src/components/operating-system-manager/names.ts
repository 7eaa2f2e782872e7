/** The name of the controller's Deployment and user, and of the container in both Deployments. */
export const Name = "operating-system-manager";

/** The upstream release that the flags and permissions are written for. */
export const Tag = "v1.11.3";

/** The name of the webhook's Deployment, Service and user. */
export const WEBHOOK = `${Name}-webhook`;
export const ACCOUNT = `kubermatic-${Name}`;
export const HOOKS = `${Name}.kubermatic.io`;
export const GROUP = "operatingsystemmanager.k8c.io";

export const SECRETS = {
  webhookServing: `${WEBHOOK}-serving-cert`,
  controllerClient: "operatingsystemmanager-kubeconfig",
  webhookClient: "operatingsystemmanager-webhook-kubeconfig",
};

export type LeafId = keyof typeof SECRETS;

export const CERTIFICATE_NAMES = {
  ca: "cluster CA",
  webhookServing: "webhook's serving certificate",
  controllerClient: "controller's client certificate",
  webhookClient: "webhook's client certificate",
};

export const CLOUD_CREDENTIALS = "cloud-credentials";
export const CA_BUNDLE = { name: "ca-bundle", key: "ca-bundle.pem" };
export const MACHINE_DEPLOYMENT = { apiVersion: "cluster.k8s.io/v1alpha1", kind: "MachineDeployment" };

export const BLOCK = "operatingSystemManager";
