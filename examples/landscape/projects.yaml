apiVersion: core.gardener.cloud/v1beta1
kind: Project
metadata: { name: dev }
spec:
  namespace: garden-dev
  owner: { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "oidc:gardener-admins" }
---
# Because the Namespace is listed here, it is kept with all its objects when its Project is deleted.
apiVersion: v1
kind: Namespace
metadata: { name: garden-dev }
