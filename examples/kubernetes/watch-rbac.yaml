# The permissions that watch needs in addition to runtime-rbac.yaml and garden-rbac.yaml. Apply this to each cluster.
# See docs/security.md.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: groundwork-watch
rules:
  - apiGroups: [""]
    resources: [namespaces, services, endpoints, serviceaccounts]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [cluster-identity]
    verbs: [list, watch]
  - apiGroups: [apps, policy, autoscaling, autoscaling.k8s.io, scheduling.k8s.io, discovery.k8s.io]
    resources:
      - deployments
      - poddisruptionbudgets
      - horizontalpodautoscalers
      - verticalpodautoscalers
      - priorityclasses
      - endpointslices
    verbs: [list, watch]
  - apiGroups: [rbac.authorization.k8s.io, apiregistration.k8s.io, admissionregistration.k8s.io]
    resources: ["*"]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: groundwork-watch
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: groundwork-watch }
subjects: [{ kind: ServiceAccount, name: groundwork, namespace: groundwork }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: groundwork-watch
  namespace: garden
rules:
  - apiGroups: [""]
    resources: [configmaps, secrets]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: groundwork-watch
  namespace: garden
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: groundwork-watch }
subjects: [{ kind: ServiceAccount, name: groundwork, namespace: groundwork }]
---
apiVersion: v1
kind: Namespace
metadata:
  name: gardener-system-public
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: groundwork-watch
  namespace: gardener-system-public
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: groundwork-watch
  namespace: gardener-system-public
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: groundwork-watch }
subjects: [{ kind: ServiceAccount, name: groundwork, namespace: groundwork }]
