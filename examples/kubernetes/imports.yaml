# Imports for the Job and the CronJob. The runtime cluster is the pod's own cluster, accessed with the pod's
# ServiceAccount.
runtimeCluster:
  apiVersion: landscaper.gardener.cloud/v1alpha1
  kind: Target
  spec:
    type: landscaper.gardener.cloud/kubernetes-cluster
    config:
      kubeconfig: |
        apiVersion: v1
        kind: Config
        current-context: here
        contexts: [{ name: here, context: { cluster: here, user: pod } }]
        clusters:
          - name: here
            cluster:
              server: https://kubernetes.default.svc
              certificate-authority: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
        users:
          - name: pod
            user:
              tokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token

gardenerAPIServer:
  componentConfiguration:
    etcd:
      url: http://etcd.garden.svc:2379
