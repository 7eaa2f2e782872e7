# If Groundwork deploys etcd or the virtual garden, apply this to the runtime cluster in addition to runtime-rbac.yaml.
# See docs/security.md.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: groundwork-virtual-garden
  namespace: garden
rules:
  - apiGroups: [apps]
    resources: [deployments, statefulsets]
    resourceNames:
      [
        virtual-garden-etcd-main,
        virtual-garden-etcd-shipper,
        virtual-garden-kube-apiserver,
        virtual-garden-kube-controller-manager,
      ]
    verbs: [get, list, watch, create, patch, delete]
  # To restart an etcd member, and to replace a member whose volume is lost.
  - apiGroups: [""]
    resources: [pods]
    verbs: [delete]
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, list, watch, create, patch, delete]
  # To reach etcd, the shipper and the virtual garden by port-forward.
  - apiGroups: [""]
    resources: [pods/portforward]
    verbs: [get, create]
  # Backups, defragmentation and restores.
  - apiGroups: [batch]
    resources: [cronjobs, jobs]
    verbs: [get, list, watch, create, patch, delete]
  # To close etcd to other pods, and to let the pods pass the policy deny-all of a gardenlet in this cluster.
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [get, list, watch, create, patch, delete]
  # To wait for a load balancer.
  - apiGroups: [""]
    resources: [services]
    verbs: [watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: groundwork-virtual-garden
  namespace: garden
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: groundwork-virtual-garden }
subjects: [{ kind: ServiceAccount, name: groundwork, namespace: groundwork }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: groundwork-virtual-garden
rules:
  # The priority of the backups.
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    resourceNames: [gardener-controlplane-jobs]
    verbs: [get, create, patch, delete]
  # Optional: to find out in which zones etcd's volumes can be.
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [list]
  - apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: groundwork-virtual-garden
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: groundwork-virtual-garden }
subjects: [{ kind: ServiceAccount, name: groundwork, namespace: groundwork }]
