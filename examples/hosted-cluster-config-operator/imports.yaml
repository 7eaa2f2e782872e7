# The operator for the hosted cluster "demo". The platform and the release image are read from its HostedControlPlane.
# The CAs are read from the ConfigMaps root-ca and kubelet-client-ca in the same namespace.
runtimeCluster:
  apiVersion: landscaper.gardener.cloud/v1alpha1
  kind: Target
  spec:
    type: landscaper.gardener.cloud/kubernetes-cluster
    config:
      kubeconfig: |
        apiVersion: v1
        kind: Config
        current-context: management
        contexts: [{ name: management, context: { cluster: management, user: installer } }]
        clusters: [{ name: management, cluster: { server: "https://api.management.example:6443" } }]
        users: [{ name: installer, user: { token: replace-this-token } }]

hostedCluster:
  apiVersion: landscaper.gardener.cloud/v1alpha1
  kind: Target
  spec:
    type: landscaper.gardener.cloud/kubernetes-cluster
    config:
      kubeconfig: |
        apiVersion: v1
        kind: Config
        current-context: demo
        contexts: [{ name: demo, context: { cluster: demo, user: installer } }]
        clusters: [{ name: demo, cluster: { server: "https://api.demo.example:6443" } }]
        users: [{ name: installer, user: { token: replace-this-token } }]

hostedClusterConfigOperator:
  hostedControlPlane: { namespace: clusters-demo, name: demo }
  versions: { openshift: 4.22.0, kubernetes: 1.35.0 }
  konnectivity: { address: konnectivity.demo.example, port: 443 }
  oauth: { address: oauth.demo.example, port: 443 }
  registryOverrides:
    registry.example/openshift: mirror.example/openshift
  imageRegistryOverrides:
    registry.example/openshift: [mirror.example/openshift]
