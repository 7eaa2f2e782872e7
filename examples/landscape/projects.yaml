apiVersion: core.gardener.cloud/v1beta1
kind: Project
metadata: { name: dev }
spec:
  namespace: garden-dev
  owner: { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "oidc:gardener-admins" }
---
apiVersion: v1
kind: Namespace
metadata:
  name: garden-dev
  # Gardener would otherwise delete the Project after four months without a Shoot.
  annotations: { project.gardener.cloud/skip-stale-check: "true" }
