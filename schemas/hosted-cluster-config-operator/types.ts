// Generated from the JSON schemas by "npm run generate". Do not edit.
import type * as Common from "../types.ts";

/**
 * HyperShift's hosted-cluster-config-operator, beside one hosted control plane.
 */
export interface Imports {
  /**
   * Optional, and ignored.
   */
  apiVersion?: string;
  /**
   * Optional; it has one value.
   */
  kind?: "Imports";
  /**
   * The management cluster, in which the pod runs.
   */
  runtimeCluster: Common.Target;
  /**
   * The hosted cluster, which the operator configures.
   */
  hostedCluster: Common.Target;
  /**
   * The operator. An empty string counts as absent, except in `scheduling.priorityClass`.
   */
  hostedClusterConfigOperator: {
    /**
     * The HostedControlPlane to serve. It is read when it exists, and the imports win over it.
     */
    hostedControlPlane: {
      /**
       * Its namespace, which also takes the operator.
       */
      namespace: Common.DnsLabel;
      /**
       * Its name.
       */
      name: Common.DnsSubdomain;
    };
    /**
     * Where the hosted cluster's nodes run.
     */
    platform?: {
      /**
       * The platform; by default the HostedControlPlane's.
       */
      type?: "AWS" | "Azure" | "GCP" | "IBMCloud" | "PowerVS" | "OpenStack" | "KubeVirt" | "Agent" | "None" | "";
      /**
       * An external KubeVirt cluster, which is used when both its namespace and its kubeconfig are known.
       */
      kubevirt?: {
        /**
         * The namespace of the virtual machines; by default the HostedControlPlane's.
         */
        infraNamespace?: string;
        /**
         * The text of a kubeconfig for that cluster; by default the Secret `kubevirt-infra-credentials`, if the HostedControlPlane has credentials.
         */
        infraKubeconfig?: string;
      };
    };
    /**
     * The OpenShift release image; by default the HostedControlPlane's.
     */
    releaseImage?: string;
    /**
     * The versions in that release.
     */
    versions: {
      /**
       * The OpenShift version, such as `4.22.0`.
       */
      openshift: Common.Version;
      /**
       * The Kubernetes version, such as `1.35.0`.
       */
      kubernetes: Common.Version;
    };
    /**
     * Where the hosted cluster's nodes reach the Konnectivity server.
     */
    konnectivity: Endpoint;
    /**
     * Where users reach the OAuth server; absent for a cluster without one.
     */
    oauth?: Endpoint;
    /**
     * The hosted API server as the pod reaches it; by default `https://kube-apiserver:6443`, or port 2040 on IBMCloud.
     */
    apiServerURL?: string;
    /**
     * Certificates. For what is absent, the objects in the namespace are used.
     */
    pki: {
      /**
       * The CA bundle of the hosted API server, in PEM; by default the ConfigMap `root-ca`.
       */
      rootCA?: string;
      /**
       * The signers of the kubelets' clients and of certificate requests, in PEM; by default the ConfigMap `kubelet-client-ca`.
       */
      kubeletClientCA?: string;
      /**
       * The CA of the operator's client certificate; by default the Secret `hcco-signer`, which is generated if absent.
       */
      clientSigner?: {
        /**
         * The CA certificate in PEM.
         */
        crt?: string;
        /**
         * The CA's private key in PEM.
         */
        key?: string;
        /**
         * A Secret with the keys `ca.crt` and `ca.key`, in place of `crt` and `key`.
         */
        secretRef?: Common.SecretRef;
        /**
         * The lifetime of a generated signer; ten years when absent.
         */
        validity?: Common.Duration;
        /**
         * The algorithm of a generated key; `ECDSA-P256` when absent.
         */
        keyAlgorithm?: Common.KeyAlgorithm;
      };
      /**
       * The operator's client certificate.
       */
      client?: {
        /**
         * Its lifetime; 365 days when absent.
         */
        validity?: Common.Duration;
        /**
         * The algorithm of its key; `ECDSA-P256` when absent.
         */
        keyAlgorithm?: Common.KeyAlgorithm;
      };
    };
    /**
     * Maps a registry or repository prefix to its replacement, in the pod's two images and in those that the operator deploys.
     */
    registryOverrides: Common.RegistryOverrides;
    /**
     * Maps a registry or repository prefix to the mirrors in which the operator looks for release images.
     */
    imageRegistryOverrides: {
      /**
       * The mirrors of one prefix.
       */
      [k: string]: string[];
    };
    /**
     * The operator's proxy. It is never taken from Groundwork's own environment.
     */
    proxy?: {
      /**
       * The value of `HTTP_PROXY`.
       */
      httpProxy?: string;
      /**
       * The value of `HTTPS_PROXY`.
       */
      httpsProxy?: string;
      /**
       * Hosts to reach directly, with commas between them; the API server is added.
       */
      noProxy?: string;
    };
    /**
     * Further CAs for the operator to trust: PEM, or the name of a ConfigMap in the namespace with the key `ca-bundle.crt`.
     */
    additionalTrustBundle?: string;
    /**
     * OpenShift capabilities that are off; by default the HostedControlPlane's.
     */
    disabledCapabilities?: (
      "ImageRegistry" | "openshift-samples" | "Insights" | "baremetal" | "Console" | "NodeTuning" | "Ingress"
    )[];
    /**
     * Where the pod runs.
     */
    scheduling: {
      /**
       * A PriorityClass that exists, or an empty string for none; by default the one in the HostedControlPlane's annotation, else `hypershift-control-plane`.
       */
      priorityClass?: string;
      /**
       * Labels that the node must have, merged over the HostedControlPlane's.
       */
      nodeSelector?: Common.Labels;
      /**
       * Taints to tolerate, after HyperShift's two and the HostedControlPlane's.
       */
      tolerations?: Common.Tolerations;
      /**
       * Labels for the pod, merged over the HostedControlPlane's.
       */
      labels?: Common.Labels;
    };
    /**
     * The operator's resources; it requests 60m and 80Mi by default. A value edited on the live Deployment stays until that value changes here.
     */
    resources: Common.Resources;
    /**
     * Runs the pod as user 1001. Turn it off where the runtime cluster is OpenShift, which picks the user.
     */
    defaultSecurityContext: boolean;
    /**
     * Makes the operator log the changes that it applies.
     */
    ciDebugOutput: boolean;
    /**
     * Sets `ENABLE_SIZE_TAGGING`, so that the operator reports the number of nodes.
     */
    sizeTagging: boolean;
    /**
     * The value of `MANAGED_SERVICE`, such as `ARO-HCP`.
     */
    managedService?: string;
    /**
     * Any new value restarts the pod; by default the HostedControlPlane's restart annotation.
     */
    restartedAt?: string;
  };
}

/**
 * What a reconcile of the hosted-cluster-config-operator leaves for others.
 */
export interface Exports {
  /**
   * The namespace of the operator.
   */
  namespace: string;
  /**
   * The name of its Deployment.
   */
  deploymentName: string;
  /**
   * The name of its ServiceAccount.
   */
  serviceAccountName: string;
  /**
   * The Secret with its kubeconfig for the hosted cluster.
   */
  kubeconfigSecretRef: {
    /**
     * The name of the Secret.
     */
    name: string;
    /**
     * The namespace of the Secret.
     */
    namespace: string;
    /**
     * The key that holds the kubeconfig.
     */
    key: string;
  };
  /**
   * The CAs, in PEM, that the hosted API server must have in its client CA bundle: two during a change of signer. Absent if the identity is someone else's and its signer is unknown.
   */
  clientSignerCertificate?: string;
  /**
   * When the certificates expire, in RFC 3339.
   */
  certificateExpiry: {
    /**
     * The client certificate; absent for a kubeconfig that has none.
     */
    client?: string;
    /**
     * Its signer, if known.
     */
    clientSigner?: string;
  };
  /**
   * The images after the registry overrides.
   */
  images: {
    /**
     * The operator.
     */
    operator: string;
    /**
     * The init container.
     */
    availabilityProber: string;
  };
  /**
   * Whether the operator has the kubeconfig of an external KubeVirt cluster.
   */
  externalInfra: boolean;
  /**
   * `Available` and `RolloutComplete` at the end of the run, also where no ControlPlaneComponent is served.
   *
   * Items: One condition.
   */
  conditions: {
    /**
     * What it is about.
     */
    type: string;
    /**
     * Whether it holds.
     */
    status: "True" | "False" | "Unknown";
    /**
     * Why, in one word.
     */
    reason?: string;
    /**
     * Why, in a sentence.
     */
    message?: string;
  }[];
  /**
   * The kinds, as `group/version/Kind`, that the pod waits for and the hosted cluster did not serve when the run began.
   */
  missingAPIs: string[];
  pending: Common.Pending;
}

/**
 * A host and its port.
 */
export interface Endpoint {
  /**
   * A host name or IP address, without a scheme or port.
   */
  address: string;
  /**
   * The port.
   */
  port: number;
}
