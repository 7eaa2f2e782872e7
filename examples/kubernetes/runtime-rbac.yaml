# Apply this to the runtime cluster. It holds the ServiceAccount of the Job and the CronJob, and the permissions to
# manage Gardener's pods. If there is no virtual garden, apply garden-rbac.yaml to the same cluster. See
# docs/security.md.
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
  # The Lease that locks the installation. RBAC cannot restrict `create` to one name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [groundwork-gardener]
    verbs: [get, list, watch, update, delete]
  # The Secret with Groundwork's state.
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
  # To remove an object that an adopted installation left behind.
  - apiGroups: [autoscaling.k8s.io]
    resources: [hvpas]
    resourceNames: [gardener-apiserver-hvpa]
    verbs: [get, delete]
  # To follow a rollout, and to report why it fails. The verb delete is optional. With it, removing an installation does
  # not have to wait for idle pods to shut down.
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
  # Optional: records an Event for each run that changes something.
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
  # Optional: to find out whether the cluster has several zones.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list]
  # To find out whether the cluster autoscaler may still add a node for an unscheduled pod.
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
