# Gardener with an etcd and a virtual garden that Groundwork deploys. See docs/virtual-garden.md.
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
  etcd:
    replicas: 3
    backup:
      remote: store:example-backups/garden
      secretRef: { name: backup-store }
  kubeAPIServer:
    dnsAccessDomain: garden.example.com
    service: { type: LoadBalancer }
    oidcIssuerURL: https://login.example.com
gardenerAPIServer: {}
