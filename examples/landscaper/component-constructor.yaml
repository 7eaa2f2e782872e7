# The input of "ocm add componentversions". Replace registry.example/groundwork with the image that you built.
components:
  - name: example.com/landscape/gardener
    version: v1.0.0
    provider:
      name: example.com
    resources:
      - name: blueprint
        type: landscaper.gardener.cloud/blueprint
        input:
          type: dir
          path: ../../blueprints/gardener
          compress: true
          mediaType: application/vnd.gardener.landscaper.blueprint.v1+tar+gzip
      - name: groundwork
        type: ociImage
        version: v0.1.0
        access:
          type: ociArtifact
          imageReference: registry.example/groundwork:v0.1.0
    componentReferences:
      - name: gardener
        componentName: github.com/gardener/gardener
        version: v1.149.3

  # The version of this component is the Gardener version that is deployed. Leave the component out if your registry
  # already has Gardener's own component descriptor.
  - name: github.com/gardener/gardener
    version: v1.149.3
    provider:
      name: example.com
    resources:
      - name: apiserver
        type: ociImage
        version: v1.149.3
        access:
          type: ociArtifact
          imageReference: registry.example/gardener/apiserver:v1.149.3
      - name: controller-manager
        type: ociImage
        version: v1.149.3
        access:
          type: ociArtifact
          imageReference: registry.example/gardener/controller-manager:v1.149.3
      - name: scheduler
        type: ociImage
        version: v1.149.3
        access:
          type: ociArtifact
          imageReference: registry.example/gardener/scheduler:v1.149.3
      - name: admission-controller
        type: ociImage
        version: v1.149.3
        access:
          type: ociArtifact
          imageReference: registry.example/gardener/admission-controller:v1.149.3
