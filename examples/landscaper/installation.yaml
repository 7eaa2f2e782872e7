apiVersion: landscaper.gardener.cloud/v1alpha1
kind: Installation
metadata:
  name: gardener
  namespace: landscape
  annotations:
    landscaper.gardener.cloud/operation: reconcile
spec:
  componentDescriptor:
    ref:
      repositoryContext:
        type: ociRegistry
        baseUrl: registry.example/components
      componentName: example.com/landscape/gardener
      version: v1.0.0
  blueprint:
    ref:
      resourceName: blueprint
  imports:
    targets:
      - name: runtimeCluster
        target: runtime
      - name: virtualGardenCluster
        target: virtual-garden
  # Anyone who can read the Installation can read these values, so keep credentials in Secrets in the runtime cluster.
  importDataMappings:
    gardenerAPIServer:
      componentConfiguration:
        etcd:
          url: https://etcd.garden.svc:2379
          secretRef:
            name: etcd-client
    internalDomain:
      provider: aws-route53
      domain: internal.example.com
      secretRef:
        name: dns-credentials
  exports:
    # Each export that is listed here is stored in a DataObject, which is not protected like a Secret. Do not list
    # exports that contain keys.
    data:
      - name: gardenerIdentity
        dataRef: gardener-identity
      - name: pending
        dataRef: gardener-pending
