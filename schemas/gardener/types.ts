// Generated from the JSON schemas by "npm run generate". Do not edit.
import type * as Common from "../types.ts";

/**
 * The Gardener control plane: API server, controller manager, scheduler and admission controller.
 */
export interface Imports {
  /**
   * Optional; it has one value.
   */
  apiVersion?: "controlplane.gardener.landscaper.gardener.cloud/v1alpha1";
  /**
   * Optional; it has one value.
   */
  kind?: "Imports";
  /**
   * The cluster in which the pods run.
   */
  runtimeCluster: Common.Target;
  /**
   * The Gardener version, such as `v1.149.3`; by default the component descriptor's.
   */
  version?: Common.Version;
  /**
   * The landscape's name, which can never change; adopted or generated when absent.
   */
  identity?: string;
  /**
   * A second cluster that serves the Gardener API.
   */
  virtualGarden: {
    /**
     * Without it, the runtime cluster is the garden.
     */
    enabled: boolean;
    /**
     * How Groundwork reaches it.
     */
    kubeconfig?: Common.Target;
    /**
     * A fixed address for the API server's Service in the runtime cluster; by default that cluster chooses.
     */
    clusterIP?: string;
    /**
     * The `https` URL at which pods reach it; by default its Service in the runtime cluster, else the kubeconfig's server.
     */
    internalServer?: string;
    /**
     * How the four programs authenticate to it.
     */
    credentials: {
      /**
       * A token Secret, a requested token, a projected token of the runtime cluster, or your own kubeconfigs.
       */
      type: "tokenSecret" | "tokenRequest" | "projectedToken" | "kubeconfig";
      /**
       * The lifetime of a requested or projected token.
       */
      expirationSeconds?: number;
      /**
       * The audience of a requested or projected token.
       */
      audience?: string;
      /**
       * Who the API server is.
       */
      apiServer?: ProgramCredentials;
      /**
       * Who the controller manager is.
       */
      controllerManager?: ProgramCredentials;
      /**
       * Who the scheduler is.
       */
      scheduler?: ProgramCredentials;
      /**
       * Who the admission controller is.
       */
      admissionController?: ProgramCredentials;
    };
  };
  /**
   * Maps a registry or repository prefix to the one that replaces it in every image; the longest match wins.
   */
  registryOverrides?: Common.RegistryOverrides;
  /**
   * Secrets in the runtime cluster's namespace `garden` with which images are pulled.
   *
   * Items: A Secret.
   */
  imagePullSecrets?: {
    /**
     * Its name.
     */
    name: Common.DnsSubdomain;
  }[];
  /**
   * When images are pulled.
   */
  imagePullPolicy: "IfNotPresent" | "Always" | "Never";
  /**
   * The domain of the Shoots' internal API server records.
   */
  internalDomain?: {
    /**
     * The domain.
     */
    domain: Common.DnsSubdomain;
    /**
     * The type of DNS provider, such as `aws-route53`.
     */
    provider: string;
    /**
     * The hosted zone's ID.
     */
    zone?: string;
    /**
     * The provider's credentials, with base64 values.
     */
    credentials?: {
      [k: string]: string;
    };
    /**
     * The same as plain text; the two may be combined.
     */
    stringCredentials?: {
      [k: string]: string;
    };
    /**
     * A Secret in the runtime cluster whose data is copied, in place of the two.
     */
    secretRef?: Common.SecretRef;
  };
  /**
   * Domains for Shoots that bring none.
   *
   * Items: A default domain.
   */
  defaultDomains: {
    /**
     * The domain.
     */
    domain: Common.DnsSubdomain;
    /**
     * The type of DNS provider, such as `aws-route53`.
     */
    provider: string;
    /**
     * The hosted zone's ID.
     */
    zone?: string;
    /**
     * The provider's credentials, with base64 values.
     */
    credentials?: {
      [k: string]: string;
    };
    /**
     * The same as plain text; the two may be combined.
     */
    stringCredentials?: {
      [k: string]: string;
    };
    /**
     * A Secret in the runtime cluster whose data is copied, in place of the two.
     */
    secretRef?: Common.SecretRef;
    /**
     * Among several, the highest is chosen.
     */
    priority?: number;
  }[];
  /**
   * Where alerts go; Gardener takes at most one entry.
   *
   * Items: A receiver.
   */
  alerting: {
    /**
     * Mail, or an Alertmanager with that kind of authentication.
     */
    authType: "smtp" | "none" | "basic" | "certificate";
    /**
     * The Alertmanager's address, for all types but `smtp`.
     */
    url?: string;
    /**
     * For `basic`: the user.
     */
    username?: string;
    /**
     * For `basic`: the password.
     */
    password?: string;
    /**
     * For `certificate`: the PEM certificates of the Alertmanager's CA.
     */
    caCert?: string;
    /**
     * For `certificate`: the PEM client certificate.
     */
    tlsCert?: string;
    /**
     * For `certificate`: its PEM key.
     */
    tlsKey?: string;
    /**
     * For `certificate`: does not check the Alertmanager's certificate.
     */
    insecureSkipVerify?: boolean;
    /**
     * For `smtp`: the recipient.
     */
    toEmailAddress?: string;
    /**
     * For `smtp`: the sender.
     */
    fromEmailAddress?: string;
    /**
     * For `smtp`: the mail server, as `host:port`.
     */
    smarthost?: string;
    /**
     * For `smtp`: the user.
     */
    authUsername?: string;
    /**
     * For `smtp`: the identity.
     */
    authIdentity?: string;
    /**
     * For `smtp`: the password.
     */
    authPassword?: string;
  }[];
  /**
   * The login to the Seeds' aggregate monitoring; from Gardener v1.148 it is generated when the garden has none.
   */
  globalMonitoring?: {
    /**
     * The user.
     */
    username: string;
    /**
     * The password.
     */
    password: string;
  };
  /**
   * Lets Shoots use a managed issuer; it needs Gardener's discovery server.
   */
  shootServiceAccountIssuer?: {
    /**
     * The host at which that server is reached.
     */
    hostname: Common.DnsSubdomain;
  };
  /**
   * Only repeated in the exports: Gardener dropped it in v1.92.
   */
  openVPNDiffieHellmanKey?: string;
  /**
   * The rights of gardenlets.
   */
  rbac: {
    /**
     * The authorizer that confines each gardenlet to its Seed.
     */
    seedAuthorizer: {
      /**
       * Says that the garden's kube-apiserver uses it, and removes the gardenlets' blanket rights. Off by default, unless an adopted installation had it on.
       */
      enabled?: boolean;
    };
  };
  /**
   * Replaces the CAs and certificates that Groundwork manages.
   */
  certificateRotation: {
    /**
     * Rotates on every run.
     */
    rotate: boolean;
    /**
     * Rotates once for each new value.
     */
    id?: string;
    /**
     * The SHA-256 fingerprint of the new admission CA, to confirm that the garden's kube-apiserver trusts it.
     */
    trustedCA?: string;
  };
  /**
   * Replaces the key that encrypts objects in etcd.
   */
  encryptionKeyRotation: {
    /**
     * Names of retired keys to make readable again, after restoring an etcd backup from before a rotation.
     */
    readRetiredKeys?: string[];
    /**
     * Rotates once for each new value.
     */
    id?: string;
  };
  /**
   * The last exports file, whole, from which a lost runtime cluster gets its keys back.
   */
  restoreFrom?: {
    [k: string]: unknown;
  };
  /**
   * The API server.
   */
  gardenerAPIServer: {
    /**
     * How its pods run.
     */
    deploymentConfiguration: ApiServerDeployment;
    /**
     * What it does.
     */
    componentConfiguration: ApiServerConfiguration;
  };
  /**
   * The controller manager.
   */
  gardenerControllerManager: {
    /**
     * How its pods run.
     */
    deploymentConfiguration: ControllerManagerDeployment;
    /**
     * What it does.
     */
    componentConfiguration: {
      /**
       * A serving certificate from the API server's CA, which is only exported: the program no longer serves TLS.
       */
      tls?: Common.Tls;
      /**
       * Its configuration file.
       */
      config: ControllerManagerConfig;
    };
  };
  /**
   * The scheduler.
   */
  gardenerScheduler: {
    /**
     * How its pods run.
     */
    deploymentConfiguration: SchedulerDeployment;
    /**
     * What it does.
     */
    componentConfiguration: {
      /**
       * Its configuration file.
       */
      config: SchedulerConfig;
    };
  };
  /**
   * The admission controller.
   */
  gardenerAdmissionController: {
    /**
     * When absent, an installation stays as it is, and a new one gets it.
     */
    enabled?: boolean;
    /**
     * The webhooks that confine what gardenlets create.
     */
    seedRestriction: {
      /**
       * Registers them; by default when the seed authorizer is on, or an adopted installation had them.
       */
      enabled?: boolean;
    };
    /**
     * How its pods run.
     */
    deploymentConfiguration: AdmissionControllerDeployment;
    /**
     * What it does.
     */
    componentConfiguration: {
      /**
       * The CA of its serving certificate; generated when absent.
       */
      ca?: Common.Ca;
      /**
       * Its serving certificate; issued when absent.
       */
      tls?: Common.Tls;
      /**
       * Its configuration file.
       */
      config: AdmissionControllerConfig;
    };
  };
}

/**
 * What a run of the Gardener component writes. With the imports, it can rebuild a lost runtime cluster, so keep it like a private key.
 */
export interface Exports {
  /**
   * The identity of the landscape.
   */
  gardenerIdentity: string;
  /**
   * The version that was deployed.
   */
  gardenerVersion: string;
  /**
   * The CA that signed the API server's certificate.
   */
  gardenerAPIServerCA: Pair;
  /**
   * The API server's serving certificate.
   */
  gardenerAPIServerTLSServing: Pair;
  /**
   * A certificate for the controller manager, which today's versions do not use; empty if the API server CA's key is not known.
   */
  gardenerControllerManagerTLSServing: Pair;
  /**
   * The CA that signed the admission controller's certificate; absent while that is disabled.
   */
  gardenerAdmissionControllerCA?: Pair;
  /**
   * The admission controller's serving certificate; absent while that is disabled.
   */
  gardenerAdmissionControllerTLSServing?: Pair;
  /**
   * What to trust the API server by: both CAs during a rotation.
   */
  gardenerAPIServerCABundle: string;
  /**
   * What to trust the admission controller by, as the seed authorizer must: both CAs during a rotation.
   */
  gardenerAdmissionControllerCABundle?: string;
  /**
   * The EncryptionConfiguration in use, as YAML.
   */
  gardenerAPIServerEncryptionConfiguration: string;
  /**
   * Keys that nothing in etcd is under any more, but that older etcd backups need.
   */
  retiredEncryptionKeys: {
    /**
     * The provider that used the key.
     */
    provider: "aescbc" | "aesgcm" | "secretbox";
    /**
     * The key's name.
     */
    name: string;
    /**
     * The key, in base64.
     */
    secret: string;
  }[];
  /**
   * The key that signs workload-identity tokens.
   */
  workloadIdentityKey: {
    /**
     * The private key, as PEM.
     */
    key: string;
    /**
     * The public key, as PEM, for relying parties.
     */
    publicKey: string;
    /**
     * The issuer URL, if tokens are issued.
     */
    issuer?: string;
  };
  /**
   * Workload-identity keys that no longer sign, but whose tokens may still be in use; absent if there are none.
   */
  formerWorkloadIdentityKeys?: {
    /**
     * The private key, as PEM.
     */
    key: string;
    /**
     * The public key, as PEM.
     */
    publicKey: string;
  }[];
  /**
   * By program, when its token for the virtual garden expires; tokens that never do are not listed.
   */
  tokenExpiry: {
    [k: string]: string;
  };
  /**
   * The import of that name, or empty; Gardener no longer uses it.
   */
  openVPNDiffieHellmanKey: string;
  pending: Common.Pending;
}

/**
 * One program's identity in the virtual garden.
 */
export interface ProgramCredentials {
  /**
   * The user that gets its rights, in place of its ServiceAccount; needed for a projected token.
   */
  user?: string;
  /**
   * The text of a kubeconfig for it, which is used whatever `type` says.
   */
  kubeconfig?: string;
}

/**
 * How the pods of the API server run.
 */
export interface ApiServerDeployment {
  /**
   * The number of pods.
   */
  replicaCount: number;
  /**
   * The ServiceAccount of the pods, and the one that holds the program's rights in the garden.
   */
  serviceAccountName: Common.DnsSubdomain;
  /**
   * Requests and limits, laid over the default requests.
   */
  resources?: Common.Resources;
  /**
   * Further labels of the pods.
   */
  podLabels?: Common.Labels;
  /**
   * Further annotations of the pods.
   */
  podAnnotations?: Common.Annotations;
  /**
   * Adds a VerticalPodAutoscaler.
   */
  vpa: boolean;
  /**
   * An existing PriorityClass to use in place of `gardener-controlplane`.
   */
  priorityClassName?: Common.DnsSubdomain;
  /**
   * The labels that a node must have.
   */
  nodeSelector?: Common.Labels;
  /**
   * The taints that the pods tolerate.
   */
  tolerations?: Common.Tolerations;
  /**
   * Replaces the default, which prefers one pod to a node.
   */
  affinity?: Affinity;
  /**
   * Spreads the pods; a constraint without `labelSelector` counts this program's pods.
   */
  topologySpreadConstraints?: SpreadConstraint[];
  /**
   * Further environment variables, as in a container.
   */
  env?: EnvVar[];
  /**
   * Further volumes, as in a pod.
   */
  additionalVolumes?: Volume[];
  /**
   * Where the further volumes are mounted.
   */
  additionalVolumeMounts?: VolumeMount[];
  /**
   * Makes the Service prefer pods in the caller's zone.
   */
  topologyAwareRouting: boolean;
  /**
   * The timing of the liveness probe.
   */
  livenessProbe: {
    /**
     * Seconds before the first probe.
     */
    initialDelaySeconds: number;
    /**
     * Seconds between probes; 0 means the default.
     */
    periodSeconds: number;
    /**
     * Seconds after which a probe fails; 0 means the default.
     */
    timeoutSeconds: number;
    /**
     * Successes in a row that count as healthy.
     */
    successThreshold: number;
    /**
     * Failures in a row that count as unhealthy; 0 means the default.
     */
    failureThreshold: number;
    /**
     * Seconds that a pod gets to stop once this probe has failed.
     */
    terminationGracePeriodSeconds?: number;
  };
  /**
   * The timing of the readiness probe.
   */
  readinessProbe: {
    /**
     * Seconds before the first probe.
     */
    initialDelaySeconds: number;
    /**
     * Seconds between probes; 0 means the default.
     */
    periodSeconds: number;
    /**
     * Seconds after which a probe fails; 0 means the default.
     */
    timeoutSeconds: number;
    /**
     * Successes in a row that count as healthy.
     */
    successThreshold: number;
    /**
     * Failures in a row that count as unhealthy; 0 means the default.
     */
    failureThreshold: number;
  };
  /**
   * How long a new pod must be ready before an old one goes.
   */
  minReadySeconds: number;
  /**
   * Horizontal autoscaling, which Groundwork does with a HorizontalPodAutoscaler.
   */
  hvpa: {
    /**
     * Adds the HorizontalPodAutoscaler, which then owns the number of pods.
     */
    enabled: boolean;
    /**
     * Its bounds and targets.
     */
    hvpaConfigurationHPA: {
      /**
       * The fewest pods.
       */
      minReplicas: number;
      /**
       * The most pods.
       */
      maxReplicas: number;
      /**
       * The CPU use to aim for, in percent of the request; 0 leaves CPU out.
       */
      targetAverageUtilizationCpu: number;
      /**
       * The memory use to aim for, in percent of the request; 0 leaves memory out.
       */
      targetAverageUtilizationMemory: number;
    };
  };
}

/**
 * What the API server does.
 */
export interface ApiServerConfiguration {
  /**
   * Where it stores its objects.
   */
  etcd: Etcd;
  /**
   * The CA of its serving certificate; generated when absent.
   */
  ca?: Common.Ca;
  /**
   * Its serving certificate; issued when absent.
   */
  tls?: Common.Tls;
  /**
   * An EncryptionConfiguration, as an object or as the exported YAML text; generated when absent. Secret.
   */
  encryption?:
    | {
        /**
         * Optional; it has one value.
         */
        apiVersion?: "apiserver.config.k8s.io/v1";
        /**
         * Optional; it has one value.
         */
        kind?: "EncryptionConfiguration";
        /**
         * What is encrypted, and how.
         *
         * Items: Resources with their providers.
         */
        resources?: {
          /**
           * Each as `resource.group`, or a wildcard.
           */
          resources?: string[];
          /**
           * The first encrypts, and all can decrypt; each has exactly one field.
           *
           * Items: A provider.
           */
          providers?: {
            /**
             * AES-CBC, with keys of 16, 24 or 32 bytes.
             */
            aescbc?: EncryptionKeys;
            /**
             * AES-GCM, with keys of 16, 24 or 32 bytes.
             */
            aesgcm?: EncryptionKeys;
            /**
             * XSalsa20 and Poly1305, with keys of 32 bytes.
             */
            secretbox?: EncryptionKeys;
            /**
             * No encryption; written `{}`.
             */
            identity?: Record<string, never>;
            /**
             * Must be absent: the pod has no KMS plugin.
             */
            kms?: {
              [k: string]: unknown;
            };
          }[];
        }[];
      }
    | string;
  /**
   * Resources to encrypt besides the default four, each as `resource.group`.
   */
  encryptedResources: string[];
  /**
   * Tokens for WorkloadIdentities.
   */
  workloadIdentity: {
    /**
     * The `https` URL in their `iss` claim; without it, none are issued.
     */
    issuer?: string;
    /**
     * A PEM RSA or ECDSA key; generated when absent.
     */
    signingKey?: string;
    /**
     * Their shortest lifetime, at least `10m`.
     */
    minExpiration: Common.Duration;
    /**
     * Their longest lifetime.
     */
    maxExpiration: Common.Duration;
  };
  /**
   * Feature gates by name.
   */
  featureGates?: {
    [k: string]: boolean;
  };
  /**
   * Its admission plugins and webhook credentials.
   */
  admission?: Admission;
  /**
   * What it logs about requests, and where.
   */
  audit?: Audit;
  /**
   * The share of HTTP/2 requests that are told to reconnect.
   */
  goAwayChance?: number;
  /**
   * The most streams on one connection.
   */
  http2MaxStreamsPerConnection: number;
  /**
   * How long it keeps serving after it is told to stop.
   */
  shutdownDelayDuration: Common.Duration;
  /**
   * Limits on requests.
   */
  requests?: {
    /**
     * The most reads at once.
     */
    maxNonMutatingInflight?: number;
    /**
     * The most writes at once.
     */
    maxMutatingInflight?: number;
    /**
     * The shortest time that a watch stays open, rounded up to whole seconds.
     */
    minTimeout?: Common.Duration;
    /**
     * The longest time that another request may take.
     */
    timeout?: Common.Duration;
  };
  /**
   * The watch cache.
   */
  watchCacheSize?: {
    /**
     * Sizes by resource; only 0, which turns the cache off, still matters.
     *
     * Items: One resource's size.
     */
    resources?: {
      /**
       * The API group.
       */
      apiGroup: Common.DnsSubdomain;
      /**
       * The resource.
       */
      resource: Common.DnsSubdomain;
      /**
       * The size.
       */
      size: number;
    }[];
  };
  /**
   * The longest lifetime of a Shoot's admin kubeconfig, at least `1h`.
   */
  shootAdminKubeconfigMaxExpiration?: Common.Duration;
  /**
   * The longest lifetime of a Shoot's viewer kubeconfig, at least `1h`.
   */
  shootViewerKubeconfigMaxExpiration?: Common.Duration;
  /**
   * The age at which users are told to rotate a Shoot's credentials, at least `24h`.
   */
  shootCredentialsRotationInterval?: Common.Duration;
  /**
   * How much the program logs.
   */
  logLevel: "debug" | "info" | "error";
  /**
   * The format of its log lines.
   */
  logFormat: "json" | "text";
  /**
   * The verbosity of its Kubernetes libraries.
   */
  logVerbosity: number;
}

/**
 * How the pods of the controller manager run.
 */
export interface ControllerManagerDeployment {
  /**
   * The number of pods.
   */
  replicaCount: number;
  /**
   * The ServiceAccount of the pods, and the one that holds the program's rights in the garden.
   */
  serviceAccountName: Common.DnsSubdomain;
  /**
   * Requests and limits, laid over the default requests.
   */
  resources?: Common.Resources;
  /**
   * Further labels of the pods.
   */
  podLabels?: Common.Labels;
  /**
   * Further annotations of the pods.
   */
  podAnnotations?: Common.Annotations;
  /**
   * Adds a VerticalPodAutoscaler.
   */
  vpa: boolean;
  /**
   * An existing PriorityClass to use in place of `gardener-controlplane`.
   */
  priorityClassName?: Common.DnsSubdomain;
  /**
   * The labels that a node must have.
   */
  nodeSelector?: Common.Labels;
  /**
   * The taints that the pods tolerate.
   */
  tolerations?: Common.Tolerations;
  /**
   * Replaces the default, which prefers one pod to a node.
   */
  affinity?: Affinity;
  /**
   * Spreads the pods; a constraint without `labelSelector` counts this program's pods.
   */
  topologySpreadConstraints?: SpreadConstraint[];
  /**
   * Further environment variables, as in a container.
   */
  env?: EnvVar[];
  /**
   * Further volumes, as in a pod.
   */
  additionalVolumes?: Volume[];
  /**
   * Where the further volumes are mounted.
   */
  additionalVolumeMounts?: VolumeMount[];
}

/**
 * A ControllerManagerConfiguration.
 */
export interface ControllerManagerConfig {
  /**
   * Optional; it has one value.
   */
  apiVersion?: "controllermanager.config.gardener.cloud/v1alpha1";
  /**
   * Optional; it has one value.
   */
  kind?: "ControllerManagerConfiguration";
  /**
   * How it talks to the garden.
   */
  gardenClientConnection: ClientConnection;
  /**
   * How its pods choose the active one.
   */
  leaderElection: LeaderElection;
  /**
   * How much the program logs.
   */
  logLevel: "debug" | "info" | "error";
  /**
   * The format of its log lines.
   */
  logFormat: "json" | "text";
  /**
   * Profiling.
   */
  debugging?: Debugging;
  /**
   * Feature gates by name.
   */
  featureGates?: {
    [k: string]: boolean;
  };
  /**
   * Its ports.
   */
  server: {
    /**
     * Health probes.
     */
    healthProbes: {
      /**
       * The address to listen on; all by default.
       */
      bindAddress?: string;
      /**
       * The port.
       */
      port: number;
    };
    /**
     * Metrics.
     */
    metrics: {
      /**
       * The address to listen on; all by default.
       */
      bindAddress?: string;
      /**
       * The port.
       */
      port: number;
    };
  };
  /**
   * Its controllers; what is absent keeps the program's default.
   */
  controllers: {
    /**
     * How long controllers wait for their caches; from Gardener v1.147.
     */
    cacheSyncTimeout?: Common.Duration;
    /**
     * Removes old Bastions.
     */
    bastion?: {
      /**
       * How many objects it works on at once.
       */
      concurrentSyncs?: number;
      /**
       * How long a Bastion may exist.
       */
      maxLifetime?: Common.Duration;
    };
    /**
     * Approves the certificate requests of gardenlets.
     */
    certificateSigningRequest?: {
      /**
       * How many objects it works on at once.
       */
      concurrentSyncs?: number;
    };
    /**
     * Protects CloudProfiles that are in use.
     */
    cloudProfile?: {
      /**
       * How many objects it works on at once.
       */
      concurrentSyncs?: number;
    };
    /**
     * Reconciles NamespacedCloudProfiles.
     */
    namespacedCloudProfile?: {
      /**
       * How many objects it works on at once.
       */
      concurrentSyncs?: number;
    };
    /**
     * Protects ControllerDeployments that are in use.
     */
    controllerDeployment?: {
      /**
       * How many objects it works on at once.
       */
      concurrentSyncs?: number;
    };
    /**
     * Protects what ControllerDeployments refer to; from Gardener v1.147.
     */
    controllerDeploymentReference?: {
      /**
       * How many objects it works on at once.
       */
      concurrentSyncs?: number;
    };
    /**
     * Installs extensions on Seeds.
     */
    controllerRegistration?: {
      /**
       * How many objects it works on at once.
       */
      concurrentSyncs?: number;
    };
    /**
     * Reconciles CredentialsBindings.
     */
    credentialsBinding?: {
      /**
       * How many objects it works on at once.
       */
      concurrentSyncs?: number;
    };
    /**
     * Removes old Events; it runs only when this block is present.
     */
    event?: {
      /**
       * How many objects it works on at once.
       */
      concurrentSyncs?: number;
      /**
       * How long Events of other objects than Shoots stay.
       */
      ttlNonShootEvents?: Common.Duration;
    };
    /**
     * Protects ExposureClasses that are in use.
     */
    exposureClass?: {
      /**
       * How many objects it works on at once.
       */
      concurrentSyncs?: number;
    };
    /**
     * Reconciles ManagedSeedSets.
     */
    managedSeedSet: {
      /**
       * How many objects it works on at once.
       */
      concurrentSyncs?: number;
      /**
       * How often a failed Shoot is retried.
       */
      maxShootRetries?: number;
      /**
       * The time between passes.
       */
      syncPeriod: Common.Duration;
    };
    /**
     * Reconciles Projects.
     */
    project?: {
      /**
       * How many objects it works on at once.
       */
      concurrentSyncs?: number;
      /**
       * Days before a Project can count as stale.
       */
      minimumLifetimeDays?: number;
      /**
       * Days that a Project is unused before it is marked stale.
       */
      staleGracePeriodDays?: number;
      /**
       * Days that a Project is stale before it is deleted.
       */
      staleExpirationTimeDays?: number;
      /**
       * The time between checks for stale Projects.
       */
      staleSyncPeriod?: Common.Duration;
      /**
       * ResourceQuotas for Projects; the first that selects a Project applies.
       *
       * Items: A quota.
       */
      quotas?: {
        /**
         * A ResourceQuota.
         */
        config: {
          /**
           * Optional; it has one value.
           */
          apiVersion?: "v1";
          /**
           * Optional; it has one value.
           */
          kind?: "ResourceQuota";
          /**
           * Its labels and annotations.
           */
          metadata?: {
            [k: string]: unknown;
          };
          /**
           * Its limits.
           */
          spec?: {
            /**
             * Limits by resource name.
             */
            hard?: {
              [k: string]: Common.Quantity;
            };
            /**
             * The scopes that it covers.
             */
            scopes?: string[];
            /**
             * The scopes that it covers, as a selector.
             */
            scopeSelector?: {
              [k: string]: unknown;
            };
          };
        };
        /**
         * The Projects that get it; all when absent.
         */
        projectSelector?: LabelSelector;
      }[];
    };
    /**
     * Protects Quotas that are in use.
     */
    quota?: {
      /**
       * How many objects it works on at once.
       */
      concurrentSyncs?: number;
    };
    /**
     * Reconciles SecretBindings.
     */
    secretBinding?: {
      /**
       * How many objects it works on at once.
       */
      concurrentSyncs?: number;
    };
    /**
     * Watches the heartbeats of gardenlets.
     */
    seed: {
      /**
       * How many objects it works on at once.
       */
      concurrentSyncs?: number;
      /**
       * How long a gardenlet may be silent before its Seed is unknown.
       */
      monitorPeriod?: Common.Duration;
      /**
       * How long after that its Shoots are unknown too.
       */
      shootMonitorPeriod: Common.Duration;
      /**
       * The time between checks.
       */
      syncPeriod?: Common.Duration;
    };
    /**
     * Reports on the BackupBuckets of each Seed.
     */
    seedBackupBucketsCheck: {
      /**
       * How many objects it works on at once.
       */
      concurrentSyncs?: number;
      /**
       * The time between checks.
       */
      syncPeriod?: Common.Duration;
      /**
       * How long a condition may be progressing before it turns false.
       *
       * Items: A threshold.
       */
      conditionThresholds: {
        /**
         * The condition's type.
         */
        type: string;
        /**
         * How long.
         */
        duration: Common.Duration;
      }[];
    };
    /**
     * Reports on the extensions of each Seed.
     */
    seedExtensionsCheck: {
      /**
       * How many objects it works on at once.
       */
      concurrentSyncs?: number;
      /**
       * The time between checks.
       */
      syncPeriod?: Common.Duration;
      /**
       * How long a condition may be progressing before it turns false.
       *
       * Items: A threshold.
       */
      conditionThresholds: {
        /**
         * The condition's type.
         */
        type: string;
        /**
         * How long.
         */
        duration: Common.Duration;
      }[];
    };
    /**
     * Protects what Seeds refer to.
     */
    seedReference?: {
      /**
       * How many objects it works on at once.
       */
      concurrentSyncs?: number;
    };
    /**
     * Copies the conditions of managed Seeds to their Shoots.
     */
    shootConditions?: {
      /**
       * How many objects it works on at once.
       */
      concurrentSyncs?: number;
    };
    /**
     * Follows hibernation schedules.
     */
    shootHibernation?: {
      /**
       * How many objects it works on at once.
       */
      concurrentSyncs?: number;
      /**
       * How late a missed hibernation may still start.
       */
      triggerDeadlineDuration?: Common.Duration;
    };
    /**
     * Maintains Shoots.
     */
    shootMaintenance?: {
      /**
       * How many objects it works on at once.
       */
      concurrentSyncs?: number;
      /**
       * Restarts control-plane pods during maintenance.
       */
      enableShootControlPlaneRestarter?: boolean;
      /**
       * Restarts core add-ons during maintenance.
       */
      enableShootCoreAddonRestarter?: boolean;
    };
    /**
     * Starts control-plane migrations.
     */
    shootMigration?: {
      /**
       * How many objects it works on at once.
       */
      concurrentSyncs?: number;
    };
    /**
     * Removes Shoots whose lifetime is over.
     */
    shootQuota?: {
      /**
       * How many objects it works on at once.
       */
      concurrentSyncs?: number;
      /**
       * The time between checks.
       */
      syncPeriod?: Common.Duration;
    };
    /**
     * Protects what Shoots refer to.
     */
    shootReference?: {
      /**
       * How many objects it works on at once.
       */
      concurrentSyncs?: number;
    };
    /**
     * Retries Shoots that failed on a rate limit.
     */
    shootRetry?: {
      /**
       * How many objects it works on at once.
       */
      concurrentSyncs?: number;
      /**
       * The time before a retry.
       */
      retryPeriod?: Common.Duration;
      /**
       * The most that is added to it at random.
       */
      retryJitterPeriod?: Common.Duration;
    };
    /**
     * Protects ShootStates during a migration.
     */
    shootState?: {
      /**
       * How many objects it works on at once.
       */
      concurrentSyncs?: number;
    };
    /**
     * Labels Shoots with their health.
     */
    shootStatusLabel?: {
      /**
       * How many objects it works on at once.
       */
      concurrentSyncs?: number;
    };
  };
}

/**
 * How the pods of the scheduler run.
 */
export interface SchedulerDeployment {
  /**
   * The number of pods.
   */
  replicaCount: number;
  /**
   * The ServiceAccount of the pods, and the one that holds the program's rights in the garden.
   */
  serviceAccountName: Common.DnsSubdomain;
  /**
   * Requests and limits, laid over the default requests.
   */
  resources?: Common.Resources;
  /**
   * Further labels of the pods.
   */
  podLabels?: Common.Labels;
  /**
   * Further annotations of the pods.
   */
  podAnnotations?: Common.Annotations;
  /**
   * Adds a VerticalPodAutoscaler.
   */
  vpa: boolean;
  /**
   * An existing PriorityClass to use in place of `gardener-controlplane`.
   */
  priorityClassName?: Common.DnsSubdomain;
  /**
   * The labels that a node must have.
   */
  nodeSelector?: Common.Labels;
  /**
   * The taints that the pods tolerate.
   */
  tolerations?: Common.Tolerations;
  /**
   * Replaces the default, which prefers one pod to a node.
   */
  affinity?: Affinity;
  /**
   * Spreads the pods; a constraint without `labelSelector` counts this program's pods.
   */
  topologySpreadConstraints?: SpreadConstraint[];
  /**
   * Further environment variables, as in a container.
   */
  env?: EnvVar[];
  /**
   * Further volumes, as in a pod.
   */
  additionalVolumes?: Volume[];
  /**
   * Where the further volumes are mounted.
   */
  additionalVolumeMounts?: VolumeMount[];
}

/**
 * A SchedulerConfiguration.
 */
export interface SchedulerConfig {
  /**
   * Optional; it has one value.
   */
  apiVersion?: "scheduler.config.gardener.cloud/v1alpha1";
  /**
   * Optional; it has one value.
   */
  kind?: "SchedulerConfiguration";
  /**
   * How it talks to the garden.
   */
  clientConnection: ClientConnection;
  /**
   * How its pods choose the active one.
   */
  leaderElection: LeaderElection;
  /**
   * How much the program logs.
   */
  logLevel: "debug" | "info" | "error";
  /**
   * The format of its log lines.
   */
  logFormat: "json" | "text";
  /**
   * Profiling.
   */
  debugging?: Debugging;
  /**
   * Feature gates by name.
   */
  featureGates?: {
    [k: string]: boolean;
  };
  /**
   * Its ports.
   */
  server: {
    /**
     * Health probes.
     */
    healthProbes: {
      /**
       * The address to listen on; all by default.
       */
      bindAddress?: string;
      /**
       * The port.
       */
      port: number;
    };
    /**
     * Metrics.
     */
    metrics: {
      /**
       * The address to listen on; all by default.
       */
      bindAddress?: string;
      /**
       * The port.
       */
      port: number;
    };
  };
  /**
   * Its schedulers.
   */
  schedulers: {
    /**
     * Schedules BackupBuckets.
     */
    backupBucket?: {
      /**
       * How many objects it works on at once.
       */
      concurrentSyncs?: number;
    };
    /**
     * Schedules Shoots.
     */
    shoot: {
      /**
       * How many objects it works on at once.
       */
      concurrentSyncs: number;
      /**
       * How Seeds are chosen for a Shoot.
       */
      candidateDeterminationStrategy: "SameRegion" | "MinimalDistance";
    };
  };
}

/**
 * How the pods of the admission controller run.
 */
export interface AdmissionControllerDeployment {
  /**
   * The number of pods.
   */
  replicaCount: number;
  /**
   * The ServiceAccount of the pods, and the one that holds the program's rights in the garden.
   */
  serviceAccountName: Common.DnsSubdomain;
  /**
   * Requests and limits, laid over the default requests.
   */
  resources?: Common.Resources;
  /**
   * Further labels of the pods.
   */
  podLabels?: Common.Labels;
  /**
   * Further annotations of the pods.
   */
  podAnnotations?: Common.Annotations;
  /**
   * Adds a VerticalPodAutoscaler.
   */
  vpa: boolean;
  /**
   * An existing PriorityClass to use in place of `gardener-controlplane`.
   */
  priorityClassName?: Common.DnsSubdomain;
  /**
   * The labels that a node must have.
   */
  nodeSelector?: Common.Labels;
  /**
   * The taints that the pods tolerate.
   */
  tolerations?: Common.Tolerations;
  /**
   * Replaces the default, which prefers one pod to a node.
   */
  affinity?: Affinity;
  /**
   * Spreads the pods; a constraint without `labelSelector` counts this program's pods.
   */
  topologySpreadConstraints?: SpreadConstraint[];
  /**
   * Further environment variables, as in a container.
   */
  env?: EnvVar[];
  /**
   * Further volumes, as in a pod.
   */
  additionalVolumes?: Volume[];
  /**
   * Where the further volumes are mounted.
   */
  additionalVolumeMounts?: VolumeMount[];
  /**
   * Makes the Service prefer pods in the caller's zone.
   */
  topologyAwareRouting: boolean;
}

/**
 * An AdmissionControllerConfiguration.
 */
export interface AdmissionControllerConfig {
  /**
   * Optional; it has one value.
   */
  apiVersion?: "admissioncontroller.config.gardener.cloud/v1alpha1";
  /**
   * Optional; it has one value.
   */
  kind?: "AdmissionControllerConfiguration";
  /**
   * How it talks to the garden.
   */
  gardenClientConnection: ClientConnection;
  /**
   * How much the program logs.
   */
  logLevel: "debug" | "info" | "error";
  /**
   * The format of its log lines.
   */
  logFormat: "json" | "text";
  /**
   * Profiling.
   */
  debugging?: Debugging;
  /**
   * Its ports and handlers.
   */
  server: {
    /**
     * The webhooks.
     */
    webhooks: {
      /**
       * The address to listen on; all by default.
       */
      bindAddress?: string;
      /**
       * The port.
       */
      port: number;
      /**
       * Its certificate, which comes from the `tls` block.
       */
      tls?: {
        /**
         * Must be absent: Groundwork sets it.
         */
        serverCertDir?: string;
      };
    };
    /**
     * Health probes.
     */
    healthProbes: {
      /**
       * The address to listen on; all by default.
       */
      bindAddress?: string;
      /**
       * The port.
       */
      port: number;
    };
    /**
     * Metrics.
     */
    metrics: {
      /**
       * The address to listen on; all by default.
       */
      bindAddress?: string;
      /**
       * The port.
       */
      port: number;
    };
    /**
     * Serves the seed authorizer's graph.
     */
    enableDebugHandlers?: boolean;
    /**
     * Limits on the objects in projects.
     */
    resourceAdmissionConfiguration?: {
      /**
       * The limits; each needs `size` or `count`.
       *
       * Items: A limit.
       */
      limits?: {
        /**
         * API groups, or `*`.
         *
         * @minItems 1
         */
        apiGroups: string[];
        /**
         * API versions, or `*`.
         *
         * @minItems 1
         */
        apiVersions: string[];
        /**
         * Resources, or `*`.
         *
         * @minItems 1
         */
        resources: string[];
        /**
         * The largest object.
         */
        size?: Common.Quantity;
        /**
         * The most objects.
         */
        count?: number;
      }[];
      /**
       * Who is not limited.
       *
       * Items: A subject.
       */
      unrestrictedSubjects?: {
        /**
         * Its kind.
         */
        kind: "User" | "Group" | "ServiceAccount";
        /**
         * Its name, or `*`.
         */
        name: string;
        /**
         * The namespace of a ServiceAccount.
         */
        namespace?: string;
        /**
         * `rbac.authorization.k8s.io` for a User or Group, which is the default.
         */
        apiGroup?: string;
      }[];
      /**
       * Whether a violation is refused or only logged.
       */
      operationMode?: "block" | "log";
    };
  };
}

export interface Pair {
  /**
   * The certificate, as PEM.
   */
  crt: string;
  /**
   * Its private key, as PEM; empty if it is not known.
   */
  key: string;
  /**
   * Whether it differs from the one that was exported last.
   */
  rotated: boolean;
}

/**
 * A pod's affinity.
 */
export interface Affinity {
  /**
   * Rules about nodes.
   */
  nodeAffinity?: {
    /**
     * Requirements.
     */
    requiredDuringSchedulingIgnoredDuringExecution?: {
      /**
       * A node must meet one of these.
       *
       * @minItems 1
       */
      nodeSelectorTerms: NodeSelectorTerm[];
    };
    /**
     * Preferences.
     *
     * Items: A preference.
     */
    preferredDuringSchedulingIgnoredDuringExecution?: {
      /**
       * Its weight.
       */
      weight: number;
      /**
       * The nodes that it is about.
       */
      preference: NodeSelectorTerm;
    }[];
  };
  /**
   * Pods to be near.
   */
  podAffinity?: PodAffinity;
  /**
   * Pods to be apart from.
   */
  podAntiAffinity?: PodAffinity;
}

/**
 * A topology spread constraint.
 */
export interface SpreadConstraint {
  /**
   * The largest difference between two domains.
   */
  maxSkew: number;
  /**
   * The node label that names the domain.
   */
  topologyKey: string;
  /**
   * What happens when it cannot be met.
   */
  whenUnsatisfiable: "DoNotSchedule" | "ScheduleAnyway";
  /**
   * The pods that are counted.
   */
  labelSelector?: LabelSelector;
  /**
   * Labels whose values counted pods must share.
   */
  matchLabelKeys?: string[];
  /**
   * The fewest domains.
   */
  minDomains?: number;
  /**
   * Whether node affinity narrows the domains.
   */
  nodeAffinityPolicy?: "Honor" | "Ignore";
  /**
   * Whether taints narrow the domains.
   */
  nodeTaintsPolicy?: "Honor" | "Ignore";
}

/**
 * An environment variable.
 */
export interface EnvVar {
  /**
   * Its name.
   */
  name: string;
  /**
   * Its value; as in any container, `$(NAME)` refers to an earlier variable.
   */
  value?: string;
  /**
   * Where its value comes from.
   */
  valueFrom?: {
    /**
     * A key of a Secret in the namespace `garden`.
     */
    secretKeyRef?: {
      /**
       * The Secret's name.
       */
      name: Common.DnsSubdomain;
      /**
       * The key.
       */
      key: string;
      /**
       * Whether it may be absent.
       */
      optional?: boolean;
    };
    /**
     * A key of a ConfigMap in the namespace `garden`.
     */
    configMapKeyRef?: {
      /**
       * The ConfigMap's name.
       */
      name: Common.DnsSubdomain;
      /**
       * The key.
       */
      key: string;
      /**
       * Whether it may be absent.
       */
      optional?: boolean;
    };
    /**
     * A field of the pod.
     */
    fieldRef?: {
      /**
       * The version that the path is written for.
       */
      apiVersion?: string;
      /**
       * Such as `metadata.name`.
       */
      fieldPath: string;
    };
    /**
     * A request or limit of the container.
     */
    resourceFieldRef?: {
      /**
       * The container.
       */
      containerName?: string;
      /**
       * Such as `limits.memory`.
       */
      resource: string;
      /**
       * The unit.
       */
      divisor?: Common.Quantity;
    };
  };
}

/**
 * A volume with exactly one source.
 */
export interface Volume {
  /**
   * Its name.
   */
  name: Common.DnsLabel;
  /**
   * A ConfigMap in the namespace `garden`.
   */
  configMap?: {
    /**
     * Its name.
     */
    name: Common.DnsSubdomain;
    /**
     * Whether it may be absent.
     */
    optional?: boolean;
    /**
     * The mode of its files.
     */
    defaultMode?: number;
    /**
     * The keys to mount; all by default.
     *
     * Items: A key.
     */
    items?: {
      /**
       * The key.
       */
      key: string;
      /**
       * The file's relative path.
       */
      path: string;
      /**
       * The file's mode.
       */
      mode?: number;
    }[];
  };
  /**
   * A Secret in the namespace `garden`.
   */
  secret?: {
    /**
     * Its name.
     */
    secretName: Common.DnsSubdomain;
    /**
     * Whether it may be absent.
     */
    optional?: boolean;
    /**
     * The mode of its files.
     */
    defaultMode?: number;
    /**
     * The keys to mount; all by default.
     *
     * Items: A key.
     */
    items?: {
      /**
       * The key.
       */
      key: string;
      /**
       * The file's relative path.
       */
      path: string;
      /**
       * The file's mode.
       */
      mode?: number;
    }[];
  };
  /**
   * An empty folder.
   */
  emptyDir?: {
    /**
     * `Memory`, or empty for the node's disk.
     */
    medium?: string;
    /**
     * The most that it may hold.
     */
    sizeLimit?: Common.Quantity;
  };
  /**
   * A claim in the namespace `garden`.
   */
  persistentVolumeClaim?: {
    /**
     * Its name.
     */
    claimName: Common.DnsSubdomain;
    /**
     * Attaches it read-only.
     */
    readOnly?: boolean;
  };
  /**
   * A source of type `csi`, as in a pod.
   */
  csi?: {
    [k: string]: unknown;
  };
  /**
   * A source of type `downwardAPI`, as in a pod.
   */
  downwardAPI?: {
    [k: string]: unknown;
  };
  /**
   * A source of type `ephemeral`, as in a pod.
   */
  ephemeral?: {
    [k: string]: unknown;
  };
  /**
   * A source of type `projected`, as in a pod.
   */
  projected?: {
    [k: string]: unknown;
  };
  /**
   * A source of type `image`, as in a pod.
   */
  image?: {
    [k: string]: unknown;
  };
  /**
   * A source of type `hostPath`, as in a pod.
   */
  hostPath?: {
    [k: string]: unknown;
  };
  /**
   * A source of type `nfs`, as in a pod.
   */
  nfs?: {
    [k: string]: unknown;
  };
}

/**
 * A mount.
 */
export interface VolumeMount {
  /**
   * The volume's name.
   */
  name: string;
  /**
   * An absolute path in the container.
   */
  mountPath: string;
  /**
   * Mounts it read-only.
   */
  readOnly?: boolean;
  /**
   * The path within the volume.
   */
  subPath?: string;
  /**
   * The same, with `$(NAME)` expanded.
   */
  subPathExpr?: string;
  /**
   * How mounts propagate.
   */
  mountPropagation?: "None" | "HostToContainer";
}

/**
 * An etcd cluster.
 */
export interface Etcd {
  /**
   * Its client URL, or several with commas between them.
   */
  url: string;
  /**
   * The PEM certificates of its CA.
   */
  caBundle?: string;
  /**
   * The PEM client certificate.
   */
  clientCert?: string;
  /**
   * The PEM key of that certificate.
   */
  clientKey?: string;
  /**
   * A Secret with `ca.crt`, `tls.crt` and `tls.key`, in place of the three.
   */
  secretRef?: Common.SecretRef;
}

/**
 * A provider's keys.
 */
export interface EncryptionKeys {
  /**
   * The first encrypts, and all can decrypt.
   *
   * Items: A key.
   */
  keys?: {
    /**
     * Its name, which is stored with each object.
     */
    name?: string;
    /**
     * The key, in base64.
     */
    secret?: string;
  }[];
}

/**
 * Admission.
 */
export interface Admission {
  /**
   * Plugins to turn on besides the default ones.
   */
  enableAdmissionPlugins?: string[];
  /**
   * Plugins to turn off.
   */
  disableAdmissionPlugins?: string[];
  /**
   * The configuration of plugins.
   *
   * Items: One plugin's configuration.
   */
  plugins?: {
    /**
     * The plugin's name.
     */
    name: string;
    /**
     * Its configuration object.
     */
    configuration: {
      [k: string]: unknown;
    };
    /**
     * Must be absent: give `configuration`.
     */
    path?: string;
  }[];
  /**
   * How the API server authenticates to validating webhooks.
   */
  validatingWebhook?: {
    /**
     * A Target whose kubeconfig holds a user for each webhook host.
     */
    kubeconfig?: Common.Target;
    /**
     * A token of the runtime cluster, at `/var/run/secrets/admission-tokens/validating-webhook-token`.
     */
    tokenProjection?: {
      /**
       * Mounts the token.
       */
      enabled: boolean;
      /**
       * Its audience.
       */
      audience: string;
      /**
       * Its lifetime.
       */
      expirationSeconds: number;
    };
  };
  /**
   * How the API server authenticates to mutating webhooks.
   */
  mutatingWebhook?: {
    /**
     * A Target whose kubeconfig holds a user for each webhook host.
     */
    kubeconfig?: Common.Target;
    /**
     * A token of the runtime cluster, at `/var/run/secrets/admission-tokens/mutating-webhook-token`.
     */
    tokenProjection?: {
      /**
       * Mounts the token.
       */
      enabled: boolean;
      /**
       * Its audience.
       */
      audience: string;
      /**
       * Its lifetime.
       */
      expirationSeconds: number;
    };
  };
}

/**
 * Auditing.
 */
export interface Audit {
  /**
   * An audit Policy; by default, writes are logged at level Metadata, except for events and system users.
   */
  policy?: {
    /**
     * Optional; it has one value.
     */
    apiVersion?: "audit.k8s.io/v1";
    /**
     * Optional; it has one value.
     */
    kind?: "Policy";
    /**
     * Its metadata.
     */
    metadata?: {
      [k: string]: unknown;
    };
    /**
     * Stages at which no event is made.
     */
    omitStages?: ("RequestReceived" | "ResponseStarted" | "ResponseComplete" | "Panic")[];
    /**
     * Leaves managed fields out of logged bodies.
     */
    omitManagedFields?: boolean;
    /**
     * The rules; the first that matches a request applies.
     *
     * @minItems 1
     *
     * Items: A rule.
     */
    rules: {
      /**
       * How much is logged.
       */
      level: "None" | "Metadata" | "Request" | "RequestResponse";
      /**
       * The users that it matches.
       */
      users?: string[];
      /**
       * The groups that it matches.
       */
      userGroups?: string[];
      /**
       * The verbs that it matches.
       */
      verbs?: string[];
      /**
       * The namespaces that it matches.
       */
      namespaces?: string[];
      /**
       * The paths that it matches.
       */
      nonResourceURLs?: string[];
      /**
       * The resources that it matches.
       *
       * Items: Resources of one group.
       */
      resources?: {
        /**
         * The API group; empty for the core group.
         */
        group?: string;
        /**
         * The resources.
         */
        resources?: string[];
        /**
         * The names of objects.
         */
        resourceNames?: string[];
      }[];
      /**
       * Stages at which no event is made.
       */
      omitStages?: ("RequestReceived" | "ResponseStarted" | "ResponseComplete" | "Panic")[];
      /**
       * Leaves managed fields out of logged bodies.
       */
      omitManagedFields?: boolean;
    }[];
  };
  /**
   * Writes events to a file; off when absent.
   */
  log?: {
    /**
     * The file, or `-` for standard output; its folder becomes an `emptyDir` unless a further volume is mounted there.
     */
    path: string;
    /**
     * The format of events.
     */
    format?: "legacy" | "json";
    /**
     * Days that old files stay.
     */
    maxAge?: number;
    /**
     * The most old files.
     */
    maxBackup: number;
    /**
     * Megabytes at which a new file starts.
     */
    maxSize: number;
    /**
     * How events are sent.
     */
    mode?: "batch" | "blocking" | "blocking-strict";
    /**
     * The API version of the events.
     */
    version?: "audit.k8s.io/v1";
    /**
     * Events held before batching.
     */
    batchBufferSize?: number;
    /**
     * The most events in a batch.
     */
    batchMaxSize?: number;
    /**
     * The longest wait for a full batch.
     */
    batchMaxWait?: Common.Duration;
    /**
     * Limits the rate of batches.
     */
    batchThrottleEnable?: boolean;
    /**
     * Batches a second.
     */
    batchThrottleQPS?: number;
    /**
     * Batches in a burst.
     */
    batchThrottleBurst?: number;
    /**
     * Cuts events and batches that are too large.
     */
    truncateEnabled?: boolean;
    /**
     * The largest batch, in bytes.
     */
    truncateMaxBatchSize?: number;
    /**
     * The largest event, in bytes.
     */
    truncateMaxEventSize?: number;
  };
  /**
   * Sends events to a server; off when absent.
   */
  webhook?: {
    /**
     * A Target whose kubeconfig names that server.
     */
    kubeconfig: Common.Target;
    /**
     * The wait before the first retry.
     */
    initialBackoff?: Common.Duration;
    /**
     * How events are sent.
     */
    mode?: "batch" | "blocking" | "blocking-strict";
    /**
     * The API version of the events.
     */
    version?: "audit.k8s.io/v1";
    /**
     * Events held before batching.
     */
    batchBufferSize?: number;
    /**
     * The most events in a batch.
     */
    batchMaxSize?: number;
    /**
     * The longest wait for a full batch.
     */
    batchMaxWait?: Common.Duration;
    /**
     * Limits the rate of batches.
     */
    batchThrottleEnable?: boolean;
    /**
     * Batches a second.
     */
    batchThrottleQPS?: number;
    /**
     * Batches in a burst.
     */
    batchThrottleBurst?: number;
    /**
     * Cuts events and batches that are too large.
     */
    truncateEnabled?: boolean;
    /**
     * The largest batch, in bytes.
     */
    truncateMaxBatchSize?: number;
    /**
     * The largest event, in bytes.
     */
    truncateMaxEventSize?: number;
  };
}

/**
 * A client's settings.
 */
export interface ClientConnection {
  /**
   * Must be absent: Groundwork sets it.
   */
  kubeconfig?: string;
  /**
   * The `Accept` header.
   */
  acceptContentTypes?: string;
  /**
   * The content type of requests.
   */
  contentType?: string;
  /**
   * Requests a second.
   */
  qps: number;
  /**
   * Requests in a burst.
   */
  burst: number;
}

/**
 * Leader election.
 */
export interface LeaderElection {
  /**
   * Whether to elect a leader.
   */
  leaderElect: boolean;
  /**
   * How long others wait for a silent leader.
   */
  leaseDuration: Common.Duration;
  /**
   * How long the leader tries to renew.
   */
  renewDeadline: Common.Duration;
  /**
   * The time between attempts.
   */
  retryPeriod: Common.Duration;
  /**
   * The kind of lock; the older kinds become `leases`, with a warning.
   */
  resourceLock: "leases" | "configmaps" | "endpoints" | "configmapsleases" | "endpointsleases";
  /**
   * The Lease's name.
   */
  resourceName?: Common.DnsSubdomain;
  /**
   * The Lease's namespace.
   */
  resourceNamespace?: Common.DnsSubdomain;
}

/**
 * Profiling.
 */
export interface Debugging {
  /**
   * Serves profiles on the metrics port.
   */
  enableProfiling?: boolean;
  /**
   * Also profiles lock contention.
   */
  enableContentionProfiling?: boolean;
}

/**
 * A label selector.
 */
export interface LabelSelector {
  /**
   * Labels that must all be present.
   */
  matchLabels?: Common.Labels;
  /**
   * Requirements that must all hold.
   *
   * Items: A requirement.
   */
  matchExpressions?: {
    /**
     * The label or field.
     */
    key: string;
    /**
     * How it is compared.
     */
    operator: "In" | "NotIn" | "Exists" | "DoesNotExist";
    /**
     * What it is compared with.
     */
    values?: string[];
  }[];
}

/**
 * Requirements that a node must all meet.
 */
export interface NodeSelectorTerm {
  /**
   * On its labels.
   *
   * Items: A requirement.
   */
  matchExpressions?: {
    /**
     * The label or field.
     */
    key: string;
    /**
     * How it is compared.
     */
    operator: "In" | "NotIn" | "Exists" | "DoesNotExist" | "Gt" | "Lt";
    /**
     * What it is compared with.
     */
    values?: string[];
  }[];
  /**
   * On its fields.
   *
   * Items: A requirement.
   */
  matchFields?: {
    /**
     * The label or field.
     */
    key: string;
    /**
     * How it is compared.
     */
    operator: "In" | "NotIn";
    /**
     * What it is compared with.
     */
    values?: string[];
  }[];
}

/**
 * Rules about other pods.
 */
export interface PodAffinity {
  /**
   * Requirements.
   */
  requiredDuringSchedulingIgnoredDuringExecution?: PodAffinityTerm[];
  /**
   * Preferences.
   *
   * Items: A preference.
   */
  preferredDuringSchedulingIgnoredDuringExecution?: {
    /**
     * Its weight.
     */
    weight: number;
    /**
     * The pods that it is about.
     */
    podAffinityTerm: PodAffinityTerm;
  }[];
}

/**
 * A set of pods, and how near counts as near.
 */
export interface PodAffinityTerm {
  /**
   * The node label that names the domain.
   */
  topologyKey: string;
  /**
   * The pods.
   */
  labelSelector?: LabelSelector;
  /**
   * Their namespaces.
   */
  namespaces?: string[];
  /**
   * Their namespaces, by label.
   */
  namespaceSelector?: LabelSelector;
  /**
   * Labels whose values they must share.
   */
  matchLabelKeys?: string[];
  /**
   * Labels whose values they must not share.
   */
  mismatchLabelKeys?: string[];
}
