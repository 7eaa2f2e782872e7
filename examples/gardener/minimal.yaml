# The smallest imports: one cluster, which also serves the Gardener API, and an etcd that you run.
# Groundwork generates the identity, the certificates and the encryption key.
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

gardenerAPIServer:
  componentConfiguration:
    etcd:
      url: http://etcd.garden.svc:2379
