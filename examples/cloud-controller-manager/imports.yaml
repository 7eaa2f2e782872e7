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
        contexts:
          - name: runtime
            context: { cluster: runtime, user: runtime }
        clusters:
          - name: runtime
            cluster: { server: "https://api.runtime.example:6443" }
        users:
          - name: runtime
            user: { token: replace-me }

# On OpenShift, `cloudControllerManager: {}` is enough. Settings that you leave out are read from the cluster.
cloudControllerManager:
  infrastructure:
    name: demo-x7k2p
    topology: HighlyAvailable
    platformStatus:
      type: AWS
  cloudConfig:
    config: |
      [Global]
      NodeIPFamilies = ipv4
      NodeIPFamilies = ipv6
  featureGates:
    AWSServiceLBNetworkSecurityGroup: true
  proxy: {}
  tls:
    profile: Intermediate
