# For the runtime cluster: the account of the Job and the CronJob, and its rights over Gardener's pods.
# In a single cluster, apply garden-rbac.yaml there too. See docs/security.md.
apiVersion: v1
kind: Namespace
metadata:
  name: groundwork
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: groundwork
  namespace: groundwork
---
apiVersion: v1
kind: Namespace
metadata:
  name: garden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: groundwork-runtime
  namespace: garden
rules:
  # The lock. A request to create carries no name that a rule could match.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [groundwork-gardener]
    verbs: [get, list, watch, update, delete]
  # The state.
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [groundwork-gardener]
    verbs: [update]
  - apiGroups: [""]
    resources: [configmaps, secrets, services]
    verbs: [get, list, create, patch, delete]
  - apiGroups: [""]
    resources: [serviceaccounts]
    verbs: [get, create, patch, delete]
  - apiGroups: [apps]
    resources: [deployments]
    resourceNames: [gardener-apiserver, gardener-controller-manager, gardener-scheduler, gardener-admission-controller]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [get, create, patch, delete]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [get, create, patch, delete]
  - apiGroups: [autoscaling.k8s.io]
    resources: [verticalpodautoscalers]
    verbs: [get, create, patch, delete]
  # A leftover of an adopted installation.
  - apiGroups: [autoscaling.k8s.io]
    resources: [hvpas]
    resourceNames: [gardener-apiserver-hvpa]
    verbs: [get, delete]
  # To follow a roll-out, and to say why one fails. With delete, which is optional, the
  # removal of an installation does not wait for pods that nothing calls any more.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch, delete]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  - apiGroups: [""]
    resources: [events]
    verbs: [list]
  - apiGroups: [apps]
    resources: [replicasets]
    verbs: [list]
  # Optional: an Event for each run that writes.
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: groundwork-runtime
  namespace: garden
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: groundwork-runtime }
subjects: [{ kind: ServiceAccount, name: groundwork, namespace: groundwork }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: groundwork-runtime
rules:
  - apiGroups: [""]
    resources: [namespaces]
    resourceNames: [garden]
    verbs: [get]
  # To know whether a node may still come for a pod that has none.
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [cluster-autoscaler-status]
    verbs: [list]
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    resourceNames: [gardener-controlplane]
    verbs: [get, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: groundwork-runtime
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: groundwork-runtime }
subjects: [{ kind: ServiceAccount, name: groundwork, namespace: groundwork }]
