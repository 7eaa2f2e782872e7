# A landscape with a virtual garden, with every block in use. docs/reference/gardener.md lists all fields.
# Before the first run, the runtime cluster needs the Secrets garden/etcd-client (ca.crt, tls.crt, tls.key),
# garden/registry and dns/route53.
apiVersion: controlplane.gardener.landscaper.gardener.cloud/v1alpha1
kind: Imports

identity: example-landscape

runtimeCluster:
  apiVersion: landscaper.gardener.cloud/v1alpha1
  kind: Target
  spec:
    type: landscaper.gardener.cloud/kubernetes-cluster
    config:
      kubeconfig: |
        apiVersion: v1
        kind: Config
        current-context: runtime
        contexts: [{ name: runtime, context: { cluster: runtime, user: admin } }]
        clusters: [{ name: runtime, cluster: { server: "https://runtime.example.invalid" } }]
        users: [{ name: admin, user: { token: replace-me } }]

virtualGarden:
  enabled: true
  kubeconfig:
    apiVersion: landscaper.gardener.cloud/v1alpha1
    kind: Target
    spec:
      type: landscaper.gardener.cloud/kubernetes-cluster
      config:
        kubeconfig: |
          apiVersion: v1
          kind: Config
          current-context: garden
          contexts: [{ name: garden, context: { cluster: garden, user: admin } }]
          clusters: [{ name: garden, cluster: { server: "https://garden.example.invalid" } }]
          users: [{ name: admin, user: { token: replace-me } }]
  internalServer: https://virtual-garden-kube-apiserver.garden.svc
  credentials:
    type: tokenSecret

registryOverrides:
  europe-docker.pkg.dev/gardener-project/releases: mirror.example.invalid/releases
imagePullSecrets:
  - name: registry

internalDomain:
  domain: internal.example.com
  provider: aws-route53
  secretRef: { namespace: dns, name: route53 }
defaultDomains:
  - domain: shoots.example.com
    provider: aws-route53
    zone: Z0EXAMPLE
    priority: 10
    stringCredentials:
      AWS_ACCESS_KEY_ID: replace-me
      AWS_SECRET_ACCESS_KEY: replace-me

alerting:
  - authType: basic
    url: alertmanager.example.invalid
    username: garden
    password: replace-me
globalMonitoring:
  username: admin
  password: replace-me
shootServiceAccountIssuer:
  hostname: discovery.example.com

rbac:
  # The virtual garden's kube-apiserver must call the admission controller as an authorizer.
  seedAuthorizer: { enabled: true }

# Each new id starts one rotation.
# certificateRotation: { id: "2027-01" }
# encryptionKeyRotation: { id: "2027-01" }

gardenerAPIServer:
  deploymentConfiguration:
    replicaCount: 2
    resources:
      requests: { cpu: 600m, memory: 512Mi }
    podLabels:
      networking.example.com/to-etcd: allowed
    podAnnotations:
      prometheus.io/scrape: "true"
    tolerations:
      - { key: dedicated, operator: Equal, value: garden, effect: NoSchedule }
    topologySpreadConstraints:
      - topologyKey: topology.kubernetes.io/zone
    topologyAwareRouting: true
    readinessProbe: { initialDelaySeconds: 5, periodSeconds: 5 }
    minReadySeconds: 30
    hvpa:
      enabled: true
      hvpaConfigurationHPA: { minReplicas: 2, maxReplicas: 4, targetAverageUtilizationMemory: 0 }
  componentConfiguration:
    etcd:
      url: https://virtual-garden-etcd-main-client.garden.svc:2379
      secretRef: { name: etcd-client }
    ca: { validity: 87600h }
    tls: { validity: 2160h }
    encryptedResources:
      - shoots.core.gardener.cloud
    workloadIdentity:
      issuer: https://discovery.example.com/garden/workload-identity/issuer
      maxExpiration: 24h
    featureGates:
      InPlaceNodeUpdates: true
    admission:
      enableAdmissionPlugins: [ShootNodeLocalDNSEnabledByDefault]
      disableAdmissionPlugins: [ShootVPAEnabledByDefault]
      plugins:
        - name: ShootTolerationRestriction
          configuration:
            apiVersion: shoottolerationrestriction.admission.gardener.cloud/v1alpha1
            kind: Configuration
            whitelist: [{ key: seed.gardener.cloud/protected }]
      validatingWebhook:
        tokenProjection: { enabled: true }
        kubeconfig:
          spec:
            config:
              kubeconfig: |
                apiVersion: v1
                kind: Config
                users:
                  - name: "*.example.com"
                    user: { tokenFile: /var/run/secrets/admission-tokens/validating-webhook-token }
    audit:
      policy:
        omitStages: [RequestReceived]
        rules:
          - { level: None, verbs: [get, list, watch] }
          - level: Request
            resources: [{ group: core.gardener.cloud, resources: [shoots, seeds] }]
          - { level: Metadata }
      log: { path: /var/log/audit/audit.log, format: json, maxAge: 7, maxBackup: 3, maxSize: 50 }
      webhook:
        mode: batch
        batchMaxWait: 10s
        initialBackoff: 5s
        kubeconfig:
          apiVersion: landscaper.gardener.cloud/v1alpha1
          kind: Target
          spec:
            type: landscaper.gardener.cloud/kubernetes-cluster
            config:
              kubeconfig: |
                apiVersion: v1
                kind: Config
                current-context: audit
                contexts: [{ name: audit, context: { cluster: audit, user: gardener } }]
                clusters: [{ name: audit, cluster: { server: "https://audit.example.invalid" } }]
                users: [{ name: gardener, user: { token: replace-me } }]
    goAwayChance: 0.001
    shutdownDelayDuration: 20s
    requests: { maxNonMutatingInflight: 800, maxMutatingInflight: 400, minTimeout: 30m, timeout: 90s }
    watchCacheSize:
      resources:
        - { apiGroup: core.gardener.cloud, resource: shootstates, size: 0 }
    shootAdminKubeconfigMaxExpiration: 12h
    logLevel: info
    logFormat: json

gardenerControllerManager:
  deploymentConfiguration:
    vpa: true
    env:
      - { name: GOMEMLIMIT, value: 900MiB }
    additionalVolumes:
      - { name: scratch, emptyDir: {} }
    additionalVolumeMounts:
      - { name: scratch, mountPath: /tmp }
  componentConfiguration:
    config:
      gardenClientConnection: { qps: 200, burst: 260 }
      controllers:
        event: { ttlNonShootEvents: 1h }
        seed: { monitorPeriod: 1m }
        shootMaintenance: { concurrentSyncs: 20 }
        project:
          quotas:
            - projectSelector: {}
              config:
                spec:
                  hard: { count/shoots.core.gardener.cloud: 100, count/secrets: 500 }

gardenerScheduler:
  componentConfiguration:
    config:
      logFormat: text
      schedulers:
        shoot: { candidateDeterminationStrategy: SameRegion }

gardenerAdmissionController:
  enabled: true
  seedRestriction: { enabled: true }
  deploymentConfiguration:
    replicaCount: 2
    topologyAwareRouting: true
  componentConfiguration:
    tls: { keyAlgorithm: RSA-2048 }
    config:
      server:
        resourceAdmissionConfiguration:
          operationMode: block
          limits:
            - { apiGroups: [core.gardener.cloud], apiVersions: ["*"], resources: [shoots], size: 100Ki }
          unrestrictedSubjects:
            - { kind: Group, name: "gardener.cloud:system:seeds" }
