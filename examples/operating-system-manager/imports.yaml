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
        contexts: [{ name: runtime, context: { cluster: runtime, user: deployer } }]
        clusters: [{ name: runtime, cluster: { server: "https://api.runtime.example" } }]
        users: [{ name: deployer, user: { token: replace-with-the-runtime-token } }]

hostedCluster:
  apiVersion: landscaper.gardener.cloud/v1alpha1
  kind: Target
  spec:
    type: landscaper.gardener.cloud/kubernetes-cluster
    config:
      kubeconfig: |
        apiVersion: v1
        kind: Config
        current-context: hosted
        contexts: [{ name: hosted, context: { cluster: hosted, user: deployer } }]
        clusters: [{ name: hosted, cluster: { server: "https://api.hosted.example" } }]
        users: [{ name: deployer, user: { token: replace-with-the-hosted-token } }]

operatingSystemManager:
  namespace: cluster-abc
  clusterName: abc
  apiServerHost: apiserver-external.cluster-abc.svc.cluster.local
  # The hosted API server must trust this CA for clients.
  clusterCA:
    secretRef:
      name: ca
  network:
    serviceCIDRs: [10.240.16.0/20]
  cloud:
    provider: openstack
    external: true
    authURL: https://keystone.example/v3
    credentials:
      applicationCredentialID: replace-with-the-id
      applicationCredentialSecret: replace-with-the-secret
  node:
    containerRuntime: containerd
    containerdMirrors:
      registry.example: [https://mirror.example]
  controller:
    replicas: 2
