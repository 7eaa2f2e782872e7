# The hub, where the proxy server runs.
runtimeCluster:
  apiVersion: landscaper.gardener.cloud/v1alpha1
  kind: Target
  spec:
    type: landscaper.gardener.cloud/kubernetes-cluster
    config:
      kubeconfig: |
        apiVersion: v1
        kind: Config
        current-context: hub
        contexts: [{name: hub, context: {cluster: hub, user: admin}}]
        clusters: [{name: hub, cluster: {server: "https://hub.example:6443"}}]
        users: [{name: admin, user: {token: replace-with-a-hub-token}}]

# The managed cluster, where the agent runs. If you leave out `agent`, leave this out too.
hostedCluster:
  apiVersion: landscaper.gardener.cloud/v1alpha1
  kind: Target
  spec:
    type: landscaper.gardener.cloud/kubernetes-cluster
    config:
      kubeconfig: |
        apiVersion: v1
        kind: Config
        current-context: cluster1
        contexts: [{name: cluster1, context: {cluster: cluster1, user: admin}}]
        clusters: [{name: cluster1, cluster: {server: "https://cluster1.example:6443"}}]
        users: [{name: admin, user: {token: replace-with-a-cluster-token}}]

clusterProxy:
  server:
    replicas: 2
  entrypoint:
    type: Hostname
    hostname: proxy.example.com
    port: 8091
  # Needs the CRD managedclustersets on the hub.
  serviceResolvers:
    - name: metrics
      clusterSet: prod
      namespace: monitoring
      service: prometheus
  agent:
    clusterName: cluster1
    clusterLabels:
      cluster.open-cluster-management.io/clusterset: prod
    replicas: 2
