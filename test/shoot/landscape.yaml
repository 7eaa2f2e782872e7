# A landscape that builds Shoots without workers, and needs no cloud. provider-local serves only names below
# local.gardener.cloud. landscape.ts adds the images, the backup store, the CloudProfile and the Project.
version: v1.149.3

virtualGarden:
  etcd: {}
  kubeAPIServer:
    auditPolicy:
      omitStages: [RequestReceived]
      rules:
        - { level: None, resources: [{ group: coordination.k8s.io }] }
        - { level: Metadata, userGroups: ["gardener.cloud:system:seeds", "system:serviceaccounts:seed-local"] }
        - { level: Metadata, verbs: [create, update, patch, delete] }
gardenerAPIServer: {}

internalDomain: { provider: local, domain: internal.local.gardener.cloud, stringCredentials: {} }
defaultDomains:
  - { provider: local, domain: shoots.local.gardener.cloud, stringCredentials: {} }

gardenContents:
  objects:
    - apiVersion: operator.gardener.cloud/v1alpha1
      kind: Extension
      metadata:
        name: provider-local
        annotations: { security.gardener.cloud/pod-security-enforce: privileged }
      spec:
        resources:
          - { kind: ControlPlane, type: local }
          - { kind: DNSRecord, type: local }
          - { kind: Infrastructure, type: local }
          - { kind: Worker, type: local }
        deployment:
          extension:
            helm: { rawChart: { fromFile: provider-local.tgz } }
            injectGardenKubeconfig: true
            values:
              image: registry.example.test/provider-local:v1
              # This is a folder of the node. The default lies in /etc, where the node may not write.
              controllers: { backupbucket: { containerMountPath: /var/lib/local-backups } }
    - fromFile: cloud-profile.json
    - fromFile: project.json

seeds:
  - deploymentConfiguration: { replicaCount: 1 }
    componentConfiguration:
      # With this gate, a Shoot's own pods reach its API server through Istio, which does not run here.
      featureGates: { IstioTLSTermination: false }
      controllers:
        seedCare: { syncPeriod: 10s }
        shootCare: { syncPeriod: 15s }
        controllerInstallationCare: { syncPeriod: 10s }
      seedConfig:
        metadata: { name: local }
        spec:
          provider: { type: local, region: local }
          networks:
            pods: 10.2.0.0/16
            services: 10.0.0.0/16
            shootDefaults: { pods: 100.96.0.0/11, services: 100.64.0.0/13 }
          ingress: { domain: ingress.local.gardener.cloud }
          dns:
            provider:
              type: local
              credentialsRef: { name: internal-domain-internal-local-gardener-cloud }
          settings:
            excessCapacityReservation: { enabled: false }
            dependencyWatchdog: { weeder: { enabled: false }, prober: { enabled: false } }
