// Generated from the JSON schemas by "npm run generate". Do not edit.
import type * as Common from "../types.ts";

/**
 * The imports of the cloud controller manager.
 */
export interface Imports {
  /**
   * Optional, and not interpreted.
   */
  apiVersion?: string;
  /**
   * Optional, and not interpreted.
   */
  kind?: string;
  /**
   * The cluster that holds the Lease and the state and, unless `cluster` is `hosted`, everything else.
   */
  runtimeCluster: Common.Target;
  /**
   * The cluster to deploy to when `cluster` is `hosted`.
   */
  hostedCluster?: Common.Target;
  /**
   * The cloud controller manager of the cluster's platform.
   */
  cloudControllerManager: {
    /**
     * The platform and topology; read from the Infrastructure `cluster` when absent.
     */
    infrastructure?: Infrastructure;
    /**
     * The provider's configuration; read from the ConfigMap that the Infrastructure names when absent.
     */
    cloudConfig?: {
      /**
       * The cloud config as text: INI, JSON or YAML, as the platform requires.
       */
      config: string;
      /**
       * The CA certificates of the cloud's API in PEM.
       */
      caBundle?: string;
      /**
       * The endpoints of an Azure Stack installation, as JSON text.
       */
      endpoints?: string;
    };
    /**
     * The Service networks as CIDRs, primary family first, for vSphere; read from the Network `cluster` when absent.
     */
    serviceNetwork?: string[];
    /**
     * The cluster-wide proxy; read from the Proxy `cluster` when absent.
     */
    proxy?: {
      /**
       * The proxy URL for HTTP requests.
       */
      httpProxy?: string;
      /**
       * The proxy URL for HTTPS requests.
       */
      httpsProxy?: string;
      /**
       * The hosts and networks to reach directly, separated by commas.
       */
      noProxy?: string;
      /**
       * The proxy's CA certificates in PEM.
       */
      trustedCA?: string;
    };
    /**
     * OpenShift feature gates by name, for AWS, OpenStack and vSphere; read from the FeatureGate `cluster` when absent.
     */
    featureGates?: {
      [k: string]: boolean;
    };
    /**
     * The TLS settings of the controller; read from the APIServer `cluster` when absent.
     */
    tls?: {
      /**
       * A named profile; `Intermediate` when nothing is set.
       */
      profile?: "Old" | "Intermediate" | "Modern";
      /**
       * The lowest TLS version, in place of a profile.
       */
      minVersion?: "VersionTLS10" | "VersionTLS11" | "VersionTLS12" | "VersionTLS13";
      /**
       * The cipher suites by IANA or OpenSSL name, in place of a profile.
       */
      cipherSuites?: string[];
    };
    /**
     * The data of the platform's Secret, as plain text; when absent or empty, someone else provides that Secret.
     */
    credentials?: {
      [k: string]: string;
    };
    /**
     * Which cluster gets the objects and supplies the inputs: `runtimeCluster` or `hostedCluster`.
     */
    cluster: "runtime" | "hosted";
    /**
     * The namespace of the workloads, which should hold nothing else.
     */
    namespace: Common.DnsLabel;
    /**
     * The runtime cluster's namespace for the Lease and the state, one for each hosted cluster; `namespace` when absent.
     */
    stateNamespace?: Common.DnsLabel;
    /**
     * The version that the ClusterOperator reports; by default the component's version in the descriptor.
     */
    releaseVersion?: string;
    /**
     * The root certificates in PEM that end the trust bundle; Node's built-in roots when absent or empty.
     */
    systemTrustBundle?: string;
    /**
     * The nodes that run the controller.
     */
    nodeSelector: Common.Labels;
    /**
     * Replaces registry or repository prefixes in every image; the longest match wins.
     */
    registryOverrides?: Common.RegistryOverrides;
  };
}

/**
 * The exports of the cloud controller manager.
 */
export interface Exports {
  /**
   * The platform type; `None` without an Infrastructure.
   */
  platform: string;
  /**
   * Whether this platform has a cloud controller manager.
   */
  deployed: boolean;
  /**
   * The namespace of the workloads.
   */
  namespace: string;
  /**
   * The names of the workloads.
   */
  workloads: {
    /**
     * The controller's Deployment.
     */
    deployment?: string;
    /**
     * The node manager's DaemonSet, on Azure.
     */
    daemonSet?: string;
  };
  /**
   * SHA-256 checksums that change with the content; the cloud config itself is not exported, since it can hold passwords.
   */
  checksums: {
    /**
     * Of the ConfigMap `cloud-conf`.
     */
    cloudConfig?: string;
    /**
     * Of the ConfigMap `ccm-trusted-ca`.
     */
    trustBundle?: string;
  };
  /**
   * The ClusterOperator's conditions, also where the cluster does not serve that kind.
   *
   * Items: One condition.
   */
  conditions: {
    /**
     * Such as `Available`.
     */
    type: string;
    /**
     * `True`, `False` or `Unknown`.
     */
    status: string;
    /**
     * Such as `AsExpected`.
     */
    reason?: string;
    /**
     * The same in words.
     */
    message?: string;
  }[];
  /**
   * The release version.
   */
  version: string;
  /**
   * The objects that someone had edited or deleted and that this run restored, such as `Service/namespace/name`.
   */
  repaired: string[];
  /**
   * What is left for a later run; empty when all is done.
   */
  pending: Common.Pending;
}

/**
 * What the Infrastructure object says about the cluster.
 */
export interface Infrastructure {
  /**
   * The infrastructure name, which tags the cloud's resources; AWS, IBM Cloud and Power VS do without.
   */
  name?: string;
  /**
   * The control plane's topology; `SingleReplica` gives one replica and no disruption budget.
   */
  topology: "HighlyAvailable" | "HighlyAvailableArbiter" | "DualReplica" | "SingleReplica" | "External";
  /**
   * The Infrastructure's `status.platformStatus`; further fields are ignored.
   */
  platformStatus: {
    /**
     * The platform as OpenShift spells it, such as `AWS`, `VSphere` or `None`.
     */
    type: string;
    /**
     * The status on Azure.
     */
    azure?: {
      /**
       * The Azure cloud; `AzurePublicCloud` when absent, and `AzureStackCloud` for Azure Stack.
       */
      cloudName?: string;
      [k: string]: unknown;
    };
    /**
     * The status on vSphere.
     */
    vsphere?: VsphereStatus;
    [k: string]: unknown;
  };
  /**
   * The Infrastructure's `spec.platformSpec`; further fields are ignored.
   */
  platformSpec?: {
    /**
     * Replaces the vCenters and node networks of the cloud config.
     */
    vsphere?: VsphereSpec;
    [k: string]: unknown;
  };
}

/**
 * The virtual addresses of a vSphere cluster.
 */
export interface VsphereStatus {
  /**
   * The API server's virtual addresses.
   */
  apiServerInternalIPs?: string[];
  /**
   * The ingress' virtual addresses.
   */
  ingressIPs?: string[];
  [k: string]: unknown;
}

/**
 * The topology of a vSphere cluster.
 */
export interface VsphereSpec {
  /**
   * The vCenters.
   *
   * Items: One vCenter.
   */
  vcenters?: {
    /**
     * Its host name or address.
     */
    server: string;
    /**
     * Its port.
     */
    port?: number;
    /**
     * Its datacenters.
     */
    datacenters?: string[];
  }[];
  /**
   * The failure domains; more than one turns on zone and region labels.
   *
   * Items: One failure domain.
   */
  failureDomains?: {
    /**
     * Its vCenter.
     */
    server: string;
    /**
     * Where it lies.
     */
    topology: {
      /**
       * Its datacenter.
       */
      datacenter: string;
      [k: string]: unknown;
    };
    [k: string]: unknown;
  }[];
  /**
   * How the addresses of a node are chosen.
   */
  nodeNetworking?: {
    /**
     * For its internal addresses.
     */
    internal?: NodeNetwork;
    /**
     * For its external addresses.
     */
    external?: NodeNetwork;
  };
  [k: string]: unknown;
}

/**
 * Selects addresses of a virtual machine.
 */
export interface NodeNetwork {
  /**
   * The name of the VM network.
   */
  network?: string;
  /**
   * The CIDRs that an address must lie in.
   */
  networkSubnetCidr?: string[];
  /**
   * The CIDRs that an address must not lie in.
   */
  excludeNetworkSubnetCidr?: string[];
}
