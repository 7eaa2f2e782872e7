// Generated from the JSON schemas by "npm run generate". Do not edit.
import type * as Common from "../types.ts";

/**
 * The imports of the operating-system-manager component.
 */
export interface Imports {
  /**
   * Accepted and ignored.
   */
  apiVersion?: string;
  /**
   * Accepted and ignored.
   */
  kind?: string;
  /**
   * Picks the image when the component descriptor holds several versions.
   */
  version?: Common.Version;
  /**
   * The cluster where the controller and the webhook run.
   */
  runtimeCluster: Common.Target;
  /**
   * The cluster whose worker nodes they configure.
   */
  hostedCluster: Common.Target;
  /**
   * Replaces the three certificates before they are due.
   */
  certificateRotation: {
    /**
     * Replaces them on every run.
     */
    rotate: boolean;
    /**
     * Replaces them once for each new value.
     */
    id?: string;
  };
  /**
   * Kubermatic's operating-system-manager, for one hosted cluster.
   */
  operatingSystemManager: {
    /**
     * The runtime cluster's namespace for the two Deployments; created when absent.
     */
    namespace: Common.DnsLabel;
    /**
     * The hosted cluster's name, for the pod label `cluster` and the kubeconfigs.
     */
    clusterName: string;
    /**
     * The hosted API server as the pods reach it, with or without a port.
     */
    apiServerHost: string;
    /**
     * The CA that signs all three certificates and that the hosted API server trusts for clients; the Secret `ca` when absent.
     */
    clusterCA: {
      /**
       * The CA certificate, or a bundle, in PEM.
       */
      crt?: string;
      /**
       * The CA's private key in PEM.
       */
      key?: string;
      /**
       * A Secret with `ca.crt` and `ca.key`, or a CA in cert-manager's layout, in place of `crt` and `key`.
       */
      secretRef?: Common.SecretRef;
      /**
       * The algorithm of the keys that are issued under this CA; `ECDSA-P256` when absent.
       */
      keyAlgorithm?: Common.KeyAlgorithm;
    };
    /**
     * The lifetime of the three certificates.
     */
    certificateValidity: Common.Duration;
    /**
     * Holds the controller back until the hosted API server is healthy; the webhook always waits.
     */
    waitForApiServer: boolean;
    /**
     * What the nodes' cluster DNS address is derived from.
     */
    network: {
      /**
       * The hosted cluster's Service ranges; the DNS address is the first one's network address plus 10.
       */
      serviceCIDRs: string[];
      /**
       * Points the nodes at the node-local DNS cache, 169.254.20.10, instead.
       */
      nodeLocalDNSCache: boolean;
    };
    /**
     * The cloud that the worker nodes run in.
     */
    cloud: {
      /**
       * Decides which credentials the controller gets as variables.
       */
      provider:
        | "none"
        | "alibaba"
        | "anexia"
        | "aws"
        | "azure"
        | "baremetal"
        | "digitalocean"
        | "edge"
        | "external"
        | "fake"
        | "gce"
        | "gcp"
        | "hetzner"
        | "kubevirt"
        | "linode"
        | "nutanix"
        | "opennebula"
        | "openstack"
        | "scaleway"
        | "tinkerbell"
        | "vmware-cloud-director"
        | "vsphere";
      /**
       * Configures the kubelets for an external cloud controller manager.
       */
      external: boolean;
      /**
       * The identity endpoint; required for `openstack`.
       */
      authURL?: string;
      /**
       * The vCenter's address; required for `vsphere`.
       */
      endpoint?: string;
      /**
       * The provider's credentials as plain text, by key; they are stored in the Secret `cloud-credentials`.
       */
      credentials: {
        [k: string]: string;
      };
      /**
       * A Secret with the provider's keys, in place of `credentials`; `cloud-credentials` when neither is given.
       */
      credentialsSecretRef?: Common.SecretRef;
    };
    /**
     * Settings that go into the worker nodes' boot configuration.
     */
    node: {
      /**
       * The nodes' container runtime; the controller supports no other than containerd.
       */
      containerRuntime?: "containerd" | "";
      /**
       * The nodes' HTTP and HTTPS proxy.
       */
      httpProxy?: string;
      /**
       * The hosts that the nodes reach without the proxy, separated by commas.
       */
      noProxy?: string;
      /**
       * The registries whose certificates the nodes do not verify.
       */
      insecureRegistries: string[];
      /**
       * The mirrors of Docker Hub.
       */
      registryMirrors: string[];
      /**
       * The mirrors of each registry, in the order in which they are tried.
       */
      containerdMirrors: {
        [k: string]: string[];
      };
      /**
       * The nodes' sandbox image.
       */
      pauseImage?: string;
      /**
       * Gives devices to the user and group of a container's security context.
       */
      nonRootDeviceOwnership: boolean;
      /**
       * The kubelets' feature gates; `RotateKubeletServerCertificate` is on unless it is set here.
       */
      kubeletFeatureGates: {
        [k: string]: boolean;
      };
      /**
       * A Secret in the hosted cluster with the nodes' registry credentials, as `namespace/name`.
       */
      registryCredentialsSecret?: string;
    };
    /**
     * Stops the controller from installing its own OperatingSystemProfiles.
     */
    disableDefaultProfiles: boolean;
    /**
     * The controller's Deployment.
     */
    controller: {
      /**
       * The number of pods.
       */
      replicas: number;
      /**
       * Replaces the default requests (50m, 128Mi), the default limits (1 CPU, 512Mi), or both.
       */
      resources?: Common.Resources;
      /**
       * The node taints that the pods tolerate.
       */
      tolerations?: Common.Tolerations;
      /**
       * How strictly several replicas keep to different nodes.
       */
      hostAntiAffinity: "preferred" | "required";
      /**
       * How strictly several replicas keep to different zones; `none` suits a cluster without zones.
       */
      zoneAntiAffinity: "preferred" | "required" | "none";
    };
    /**
     * The admission webhook.
     */
    webhook: {
      /**
       * The webhook's base URL, for an API server that cannot resolve the Service's name; its host joins the certificate's names.
       */
      url?: string;
    };
    /**
     * The PEM bundle for the ConfigMap `ca-bundle`; when absent, an existing ConfigMap is used, or else the public roots.
     */
    caBundle?: string;
    /**
     * The pull Secret of both Deployments; when absent, the webhook names `dockercfg`.
     */
    imagePullSecret?: string;
    /**
     * Maps a registry or repository prefix to the one that replaces it in both images; the longest match wins.
     */
    registryOverrides?: Common.RegistryOverrides;
    /**
     * Any text; a new value restarts both Deployments.
     */
    restartedAt: string;
    /**
     * CustomResourceDefinitions to install in place of Groundwork's own, where the hosted cluster has none yet.
     *
     * Items: One CustomResourceDefinition.
     */
    crds: {
      [k: string]: unknown;
    }[];
    /**
     * Makes `delete` remove both CRDs, and with them every profile and config.
     */
    deleteCRDs: boolean;
  };
}

/**
 * The exports of the operating-system-manager component.
 */
export interface Exports {
  /**
   * The base URL at which the hosted API server calls the webhook.
   */
  webhookURL: string;
  /**
   * The PEM bundle that the hosted API server trusts the webhook by.
   */
  webhookCABundle: string;
  /**
   * The DNS address that the nodes' kubelets are given.
   */
  clusterDNS: string;
  /**
   * The deployed images, after overrides.
   */
  images: {
    /**
     * The image of the controller and the webhook.
     */
    operatingSystemManager: string;
    /**
     * The image that waits for the API server.
     */
    httpProber: string;
  };
  /**
   * When each certificate expires, in RFC 3339.
   */
  certificateExpiry: {
    /**
     * The webhook's serving certificate.
     */
    webhookServing: string;
    /**
     * The controller's client certificate.
     */
    controllerClient: string;
    /**
     * The webhook's client certificate.
     */
    webhookClient: string;
  };
  /**
   * What is left for a later run, such as dropping a former CA; empty when all is done.
   */
  pending: Common.Pending;
}
