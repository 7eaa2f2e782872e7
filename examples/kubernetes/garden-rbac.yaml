# Apply this to the cluster that serves the Gardener API: the virtual garden, or the runtime cluster if there is none.
# Anyone who may write Gardener's ClusterRoles can become an administrator of this cluster. See docs/security.md.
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
apiVersion: v1
kind: Namespace
metadata:
  name: gardener-system-public
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: groundwork-garden
rules:
  - apiGroups: [""]
    resources: [namespaces]
    resourceNames: [garden]
    verbs: [get, patch]
  - apiGroups: [""]
    resources: [namespaces]
    resourceNames: [gardener-system-public]
    verbs: [get]
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    resourceNames:
      - v1.core.gardener.cloud
      - v1beta1.core.gardener.cloud
      - v1alpha1.operations.gardener.cloud
      - v1alpha1.security.gardener.cloud
      - v1alpha1.seedmanagement.gardener.cloud
      - v1alpha1.settings.gardener.cloud
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [gardener-admission-controller]
    verbs: [get, create, patch, delete]
  # To remove objects that an adopted installation left behind.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    resourceNames: [validate-namespace-deletion]
    verbs: [get, delete]
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    resourceNames: [v1alpha1.core.gardener.cloud]
    verbs: [get, delete]
  # With escalate and bind, the account does not need to have the permissions that Gardener's roles grant.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    verbs: [get, create, patch, delete, escalate, bind]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterrolebindings]
    verbs: [get, create, patch, delete]
  # To check that the API responds, and to find objects that block an upgrade or a deletion.
  - apiGroups: [settings.gardener.cloud]
    resources: [openidconnectpresets, clusteropenidconnectpresets]
    verbs: [list]
  - apiGroups: [core.gardener.cloud]
    resources: [seeds, shoots]
    verbs: [list]
  # To see whether the workload-identity issuer is in use, if the imports drop it.
  - apiGroups: [security.gardener.cloud]
    resources: [workloadidentities]
    verbs: [list]
  # To rewrite objects with a new encryption key. Add every other resource that you encrypt.
  - apiGroups: [core.gardener.cloud]
    resources: [controllerdeployments, controllerregistrations, internalsecrets, shootstates]
    verbs: [list, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: groundwork-garden
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: groundwork-garden }
subjects: [{ kind: ServiceAccount, name: groundwork, namespace: groundwork }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: groundwork-garden
  namespace: garden
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, create, patch, delete]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch, create, patch, delete]
  # The remaining rules are only for a virtual garden. They cover the programs' ServiceAccounts, and the Service that
  # leads to the Gardener API server.
  - apiGroups: [""]
    resources: [serviceaccounts]
    verbs: [get, create, patch, delete]
  - apiGroups: [""]
    resources: [serviceaccounts/token]
    verbs: [create]
  - apiGroups: [""]
    resources: [services, endpoints]
    resourceNames: [gardener-apiserver]
    verbs: [get, create, patch, delete]
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    resourceNames: [gardener-apiserver]
    verbs: [get, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: groundwork-garden
  namespace: garden
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: groundwork-garden }
subjects: [{ kind: ServiceAccount, name: groundwork, namespace: groundwork }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: groundwork-garden
  namespace: kube-system
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [cluster-identity]
    verbs: [get]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles]
    resourceNames: ["gardener.cloud:system:read-cluster-identity-configmap"]
    verbs: [get, create, patch, delete, escalate, bind]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles]
    resourceNames: [extension-apiserver-authentication-reader]
    verbs: [bind]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [rolebindings]
    resourceNames: ["gardener.cloud:apiserver:auth-reader", "gardener.cloud:system:read-cluster-identity-configmap"]
    verbs: [get, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: groundwork-garden
  namespace: kube-system
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: groundwork-garden }
subjects: [{ kind: ServiceAccount, name: groundwork, namespace: groundwork }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: groundwork-garden
  namespace: gardener-system-public
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [gardener-info]
    verbs: [get, create, patch, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles]
    resourceNames: ["gardener.cloud:system:read-gardener-system-public"]
    verbs: [get, create, patch, delete, escalate, bind]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [rolebindings]
    resourceNames: ["gardener.cloud:system:read-gardener-system-public"]
    verbs: [get, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: groundwork-garden
  namespace: gardener-system-public
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: groundwork-garden }
subjects: [{ kind: ServiceAccount, name: groundwork, namespace: groundwork }]
