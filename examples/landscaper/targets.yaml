# Landscaper resolves a secretRef for only one Target of a deploy item, so the other Target has its kubeconfig inline.
#   kubectl -n landscape create secret generic runtime-access --from-file=kubeconfig=runtime.kubeconfig
apiVersion: landscaper.gardener.cloud/v1alpha1
kind: Target
metadata:
  name: runtime
  namespace: landscape
spec:
  type: landscaper.gardener.cloud/kubernetes-cluster
  secretRef:
    name: runtime-access
    key: kubeconfig
---
apiVersion: landscaper.gardener.cloud/v1alpha1
kind: Target
metadata:
  name: virtual-garden
  namespace: landscape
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
