meta:
  schemaVersion: v2
component:
  name: github.com/kubermatic/operating-system-manager
  version: v1.11.3
  provider: internal
  repositoryContexts: []
  sources: []
  componentReferences: []
  resources:
    - name: operating-system-manager
      version: v1.11.3
      type: ociImage
      relation: external
      access:
        type: ociRegistry
        imageReference: registry.example/kubermatic/operating-system-manager:v1.11.3
    - name: http-prober
      version: v0.5.1
      type: ociImage
      relation: external
      access:
        type: ociRegistry
        imageReference: registry.example/kubermatic/http-prober:v0.5.1
