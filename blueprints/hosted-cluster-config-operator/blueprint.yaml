# Generated from schemas/hosted-cluster-config-operator by "npm run generate". Do not edit.
apiVersion: landscaper.gardener.cloud/v1alpha1
kind: Blueprint
jsonSchemaVersion: http://json-schema.org/draft-07/schema#
imports:
  - name: runtimeCluster
    type: target
    required: true
    targetType: landscaper.gardener.cloud/kubernetes-cluster
  - name: hostedCluster
    type: target
    required: true
    targetType: landscaper.gardener.cloud/kubernetes-cluster
  - name: hostedClusterConfigOperator
    type: data
    required: true
    schema:
      $ref: blueprint://schemas.json#/imports/hostedClusterConfigOperator
  - name: groundwork
    type: data
    required: false
    schema:
      type: object
      additionalProperties: false
      properties:
        image:
          type: string
        args:
          type: array
          items:
            type: string
exports:
  - name: namespace
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/namespace
  - name: deploymentName
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/deploymentName
  - name: serviceAccountName
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/serviceAccountName
  - name: kubeconfigSecretRef
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/kubeconfigSecretRef
  - name: clientSignerCertificate
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/clientSignerCertificate
  - name: certificateExpiry
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/certificateExpiry
  - name: images
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/images
  - name: externalInfra
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/externalInfra
  - name: conditions
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/conditions
  - name: missingAPIs
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/missingAPIs
  - name: pending
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/pending
deployExecutions:
  - name: deploy
    type: GoTemplate
    template: |
      {{- $values := pick .imports "runtimeCluster" "hostedCluster" "hostedClusterConfigOperator" }}
      {{- /* Landscaper resolves the secretRef of the deploy item's own Target only. */}}
      {{- $target := "runtimeCluster" }}
      {{- if and (dig "spec" "secretRef" "" (.imports.hostedCluster | default dict)) (not (dig "spec" "secretRef" "" (.imports.runtimeCluster | default dict))) }}
      {{- $target = "hostedCluster" }}
      {{- end }}
      {{- $options := .imports.groundwork | default dict }}
      {{- $image := $options.image }}
      {{- if not $image }}
      {{- $image = (getResource .cd "name" "groundwork").access.imageReference }}
      {{- end }}
      {{- if not $image }}
      {{- fail "set the import groundwork.image, or give the resource groundwork an imageReference" }}
      {{- end }}
      deployItems:
        - name: groundwork
          type: landscaper.gardener.cloud/container
          target:
            import: {{ $target }}
          timeout: 20m
          config:
            apiVersion: container.deployer.landscaper.gardener.cloud/v1alpha1
            kind: ProviderConfiguration
            image: {{ toJson $image }}
            args: {{ concat (list "--timeout" "15m") ($options.args | default list) | toJson }}
            componentDescriptor: {{ toJson .componentDescriptorDef }}
            importValues: {{ toJson $values }}
exportExecutions:
  - name: export
    type: GoTemplate
    template: |
      exports: {{ index .deployitems "groundwork" | toJson }}
