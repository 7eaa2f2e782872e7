# A garden's contents, deployed without a landscape. You can pass --garden-kubeconfig instead of the Target.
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

gardenContents:
  administrators: [{ kind: Group, name: "oidc:gardener-admins" }]
  objects:
    - apiVersion: core.gardener.cloud/v1beta1
      kind: Project
      metadata: { name: dev }
      spec:
        namespace: garden-dev
        owner: { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "oidc:gardener-admins" }
