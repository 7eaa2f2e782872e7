meta:
  schemaVersion: v2
component:
  name: github.com/openshift/hypershift
  version: 4.22.0
  provider: internal
  repositoryContexts: []
  sources: []
  componentReferences: []
  resources:
    # The image with /usr/bin/control-plane-operator for your release.
    # The init container uses it too, unless there is a resource named availability-prober.
    - name: hosted-cluster-config-operator
      version: 4.22.0
      type: ociImage
      relation: external
      access:
        type: ociRegistry
        imageReference: registry.example/openshift/hypershift:4.22.0
