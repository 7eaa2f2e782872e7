# A gardenlet, deployed without a landscape. You can pass --seed-kubeconfig and --garden-kubeconfig instead of the two
# Targets.
seedCluster:
  apiVersion: landscaper.gardener.cloud/v1alpha1
  kind: Target
  spec:
    type: landscaper.gardener.cloud/kubernetes-cluster
    config:
      kubeconfig: |
        current-context: seed
        contexts: [{ name: seed, context: { cluster: seed, user: admin } }]
        clusters: [{ name: seed, cluster: { server: "https://api.seed.example.com" } }]
        users: [{ name: admin, user: { token: replace-me } }]
gardenCluster:
  apiVersion: landscaper.gardener.cloud/v1alpha1
  kind: Target
  spec:
    type: landscaper.gardener.cloud/kubernetes-cluster
    config:
      kubeconfig: |
        current-context: garden
        contexts: [{ name: garden, context: { cluster: garden, user: admin } }]
        clusters: [{ name: garden, cluster: { server: "https://api.garden.example.com" } }]
        users: [{ name: admin, user: { token: replace-me } }]

version: v1.149.3

seedBackupStringCredentials: { accessKeyID: replace-me, secretAccessKey: replace-me }
componentConfiguration:
  seedConfig:
    metadata: { name: second }
    spec:
      provider: { type: aws, region: eu-west-1, zones: [eu-west-1a] }
      networks:
        nodes: 10.250.0.0/16
        pods: 10.100.0.0/16
        services: 10.101.0.0/16
        shootDefaults: { pods: 100.96.0.0/11, services: 100.64.0.0/13 }
        # The cloud's metadata service. The Shoots' control planes must not reach it.
        blockCIDRs: [169.254.169.254/32]
      ingress: { domain: ingress.second.example.com }
      backup: { provider: aws }
      dns:
        provider: { type: aws-route53, credentialsRef: &dns { name: internal-domain-internal-example-com } }
        internal: { type: aws-route53, domain: internal.example.com, credentialsRef: *dns }
