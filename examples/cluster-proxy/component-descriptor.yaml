meta:
  schemaVersion: v2
component:
  name: open-cluster-management.io/cluster-proxy
  version: v0.11.0
  provider: internal
  repositoryContexts: []
  sources: []
  componentReferences: []
  resources:
    # One image holds both /proxy-server and /proxy-agent.
    - name: cluster-proxy
      version: v0.11.0
      type: ociImage
      relation: external
      access:
        type: ociRegistry
        imageReference: registry.example/open-cluster-management/cluster-proxy:v0.11.0
