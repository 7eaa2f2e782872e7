// Generated from the JSON schemas by "npm run generate". Do not edit.
import type * as Common from "../types.ts";

/**
 * The imports of cluster-proxy: reverse tunnels from a managed cluster to a hub.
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
   * The hub, where the proxy server runs.
   */
  runtimeCluster: Common.Target;
  /**
   * The managed cluster, where the agent runs; needed with `clusterProxy.agent`, and once more to remove the agent.
   */
  hostedCluster?: Common.Target;
  /**
   * Picks the image when the component descriptor holds several versions.
   */
  version?: Common.Version;
  /**
   * Replaces a generated signer and every certificate it signed.
   */
  certificateRotation: {
    /**
     * Rotates on every run, or finishes a rotation under way.
     */
    rotate: boolean;
    /**
     * Rotates once for each new value.
     */
    id?: string;
  };
  /**
   * The proxy server, its certificates and, optionally, one agent.
   */
  clusterProxy: {
    /**
     * The name of the ManagedProxyConfiguration and of the server's Deployment.
     */
    name: Common.DnsSubdomain;
    /**
     * The hub namespace of the signer and the state, and of the server unless `fromConfiguration` is set.
     */
    namespace: Common.DnsLabel;
    /**
     * Reads the settings from the existing ManagedProxyConfiguration `name`, and writes only its status.
     */
    fromConfiguration: boolean;
    /**
     * Writes the ManagedProxyConfiguration, as the owner of the hub objects and the holder of the status.
     */
    recordConfiguration: boolean;
    /**
     * The proxy server.
     */
    server: {
      /**
       * The number of server pods; each agent connects to all of them.
       */
      replicas: number;
      /**
       * The name of the Service inside the hub.
       */
      serviceName: Common.DnsLabel;
      /**
       * Further flags of the server.
       */
      additionalArgs: string[];
      /**
       * The labels of the nodes that the pods may run on.
       */
      nodeSelector: Common.Labels;
      /**
       * The node taints that the pods tolerate.
       */
      tolerations: Common.Tolerations;
      /**
       * The Secrets, in the pods' namespace, with which the image is pulled.
       */
      imagePullSecrets: Common.DnsSubdomain[];
    };
    /**
     * How agents reach the server.
     */
    entrypoint: {
      /**
       * The kind of entry point; when absent, the one whose field is given, else `PortForward`.
       */
      type?: "Hostname" | "LoadBalancerService" | "PortForward";
      /**
       * The DNS name or IP address that agents dial, for the type `Hostname`.
       */
      hostname?: string;
      /**
       * The port that agents dial.
       */
      port: number;
      /**
       * The Service to create, for the type `LoadBalancerService`.
       */
      loadBalancerService?: {
        /**
         * The name of the Service.
         */
        name: Common.DnsLabel;
        /**
         * The annotations of the Service, as a map or as a list of `key` and `value`.
         */
        annotations?:
          | {
              [k: string]: string;
            }
          | {
              /**
               * The annotation's key.
               */
              key: string;
              /**
               * The annotation's value.
               */
              value?: string;
            }[];
      };
    };
    /**
     * The CA that signs every certificate: inline, in a Secret, or generated.
     */
    signer: {
      /**
       * The Secret in `namespace` that holds the signer; it is generated when absent.
       */
      secretName: Common.DnsSubdomain;
      /**
       * The CA certificate in PEM, in place of the Secret.
       */
      crt?: string;
      /**
       * The CA's private key in PEM.
       */
      key?: string;
      /**
       * Lets a requested rotation replace a signer that you put in the Secret.
       */
      managed: boolean;
      /**
       * The algorithm of every newly generated key; `ECDSA-P256` when absent.
       */
      keyAlgorithm?: Common.KeyAlgorithm;
    };
    /**
     * Further DNS names and IP addresses in the server's certificates.
     */
    additionalSANs: string[];
    /**
     * The Secrets that receive the hub's certificates.
     */
    secretNames: {
      /**
       * What the server presents to clients.
       */
      proxyServer: Common.DnsSubdomain;
      /**
       * What clients present to the server.
       */
      proxyClient: Common.DnsSubdomain;
      /**
       * What the server presents to agents.
       */
      agentServer: Common.DnsSubdomain;
    };
    /**
     * When present, a serving certificate is issued for a user server that you deploy.
     */
    userServer?: {
      /**
       * Further DNS names and IP addresses in that certificate.
       */
      additionalSANs: string[];
    };
    /**
     * The server's TLS settings; when absent, those of the ConfigMap `ocm-tls-profile` in `namespace`.
     */
    tls?: {
      /**
       * The lowest TLS version that the server accepts.
       */
      minVersion: "VersionTLS10" | "VersionTLS11" | "VersionTLS12" | "VersionTLS13";
      /**
       * The cipher suites up to TLS 1.2; the server's own choice when empty.
       */
      cipherSuites: string[];
    };
    /**
     * When the image of the server and the agent is pulled.
     */
    imagePullPolicy: "Always" | "IfNotPresent" | "Never";
    /**
     * Maps a registry or repository prefix to the one that replaces it; the longest match wins.
     */
    registryOverrides: Common.RegistryOverrides;
    /**
     * The resolvers to create; when present, even if empty, every resolver on the hub is reconciled.
     *
     * Items: Exposes one Service of every cluster in a set.
     */
    serviceResolvers?: {
      /**
       * The name of the ManagedProxyServiceResolver.
       */
      name: Common.DnsSubdomain;
      /**
       * The ManagedClusterSet whose clusters expose the Service.
       */
      clusterSet: Common.DnsSubdomain;
      /**
       * The namespace of the Service.
       */
      namespace: Common.DnsLabel;
      /**
       * The name of the Service.
       */
      service: Common.DnsLabel;
    }[];
    /**
     * The agent in `hostedCluster`; not with the entry point `PortForward`.
     */
    agent?: {
      /**
       * The managed cluster's name on the hub.
       */
      clusterName: Common.DnsLabel;
      /**
       * The labels by which cluster sets select the cluster; when absent, those of its ManagedCluster.
       */
      clusterLabels?: Common.Labels;
      /**
       * The namespace of the agent.
       */
      namespace: Common.DnsLabel;
      /**
       * The number of agent pods.
       */
      replicas: number;
      /**
       * Lets clients reach the cluster's API server under the cluster's name.
       */
      kubeApiProxy: boolean;
      /**
       * Further flags of the agent.
       */
      additionalArgs: string[];
      /**
       * The labels of the nodes that the pods may run on.
       */
      nodeSelector: Common.Labels;
      /**
       * The node taints that the pods tolerate.
       */
      tolerations: Common.Tolerations;
      /**
       * The Secrets, in the pods' namespace, with which the image is pulled.
       */
      imagePullSecrets: Common.DnsSubdomain[];
      /**
       * The HTTP proxy between the agent and the hub.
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
         * The value of `NO_PROXY`.
         */
        noProxy?: string;
        /**
         * The CA certificates of an HTTPS proxy in PEM, which the agent trusts beside the signer.
         */
        caBundle?: string;
      };
    };
  };
}

/**
 * The exports of cluster-proxy.
 */
export interface Exports {
  /**
   * The host and port at which clients on the hub reach the server.
   */
  proxyEndpoint: string;
  /**
   * The host and port that agents dial; absent for `PortForward`.
   */
  agentEndpoint?: string;
  /**
   * The CA certificates to trust, in PEM; more than one during a change of signer.
   */
  caCertificate: string;
  /**
   * The hub Secret with the certificate that clients present.
   */
  clientSecretRef: {
    /**
     * The name of the Secret.
     */
    name: string;
    /**
     * The namespace of the Secret.
     */
    namespace: string;
  };
  /**
   * When each certificate expires, in RFC 3339.
   */
  certificateExpiries: {
    /**
     * The signer.
     */
    signer: string;
    /**
     * What the server presents to clients.
     */
    proxyServer?: string;
    /**
     * What clients present to the server.
     */
    proxyClient?: string;
    /**
     * What the server presents to agents.
     */
    agentServer?: string;
    /**
     * The user server's certificate, if issued.
     */
    userServer?: string;
    /**
     * What the agent presents, if deployed.
     */
    agentClient?: string;
  };
  /**
   * The conditions of the configuration, whether or not it is recorded.
   *
   * Items: One condition.
   */
  conditions: {
    /**
     * What the condition is about.
     */
    type: string;
    /**
     * `True`, `False` or `Unknown`.
     */
    status: string;
    /**
     * The cause, in one word.
     */
    reason: string;
    /**
     * The replica count or the expiry.
     */
    message: string;
  }[];
  /**
   * Every resolver on the hub, by name; empty unless resolvers are in use.
   *
   * Items: One resolver.
   */
  serviceResolvers: {
    /**
     * The name of the resolver.
     */
    name: string;
    /**
     * The reason of its condition.
     */
    reason: string;
    /**
     * The name that clients dial; absent unless the resolver applies to the agent's cluster.
     */
    hostName?: string;
  }[];
  /**
   * What is left for a later run; empty when all is done.
   */
  pending: Common.Pending;
}
