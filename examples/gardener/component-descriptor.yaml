meta:
  schemaVersion: v2
component:
  name: github.com/gardener/gardener
  version: v1.149.3
  provider: internal
  repositoryContexts: []
  sources: []
  componentReferences: []
  resources:
    - name: apiserver
      version: v1.149.3
      type: ociImage
      relation: local
      access:
        type: ociRegistry
        imageReference: europe-docker.pkg.dev/gardener-project/releases/gardener/apiserver:v1.149.3
    - name: controller-manager
      version: v1.149.3
      type: ociImage
      relation: local
      access:
        type: ociRegistry
        imageReference: europe-docker.pkg.dev/gardener-project/releases/gardener/controller-manager:v1.149.3
    - name: scheduler
      version: v1.149.3
      type: ociImage
      relation: local
      access:
        type: ociRegistry
        imageReference: europe-docker.pkg.dev/gardener-project/releases/gardener/scheduler:v1.149.3
    - name: admission-controller
      version: v1.149.3
      type: ociImage
      relation: local
      access:
        type: ociRegistry
        imageReference: europe-docker.pkg.dev/gardener-project/releases/gardener/admission-controller:v1.149.3
