# Generated from schemas/gardener by "npm run generate". Do not edit.
apiVersion: landscaper.gardener.cloud/v1alpha1
kind: Blueprint
jsonSchemaVersion: http://json-schema.org/draft-07/schema#
imports:
  - name: runtimeCluster
    type: target
    required: true
    targetType: landscaper.gardener.cloud/kubernetes-cluster
  - name: virtualGardenCluster
    type: target
    required: false
    targetType: landscaper.gardener.cloud/kubernetes-cluster
  - name: version
    type: data
    required: false
    schema:
      $ref: blueprint://schemas.json#/imports/version
  - name: identity
    type: data
    required: false
    schema:
      $ref: blueprint://schemas.json#/imports/identity
  - name: virtualGarden
    type: data
    required: false
    schema:
      $ref: blueprint://schemas.json#/imports/virtualGarden
  - name: registryOverrides
    type: data
    required: false
    schema:
      $ref: blueprint://schemas.json#/imports/registryOverrides
  - name: imagePullSecrets
    type: data
    required: false
    schema:
      $ref: blueprint://schemas.json#/imports/imagePullSecrets
  - name: imagePullPolicy
    type: data
    required: false
    schema:
      $ref: blueprint://schemas.json#/imports/imagePullPolicy
  - name: internalDomain
    type: data
    required: false
    schema:
      $ref: blueprint://schemas.json#/imports/internalDomain
  - name: defaultDomains
    type: data
    required: false
    schema:
      $ref: blueprint://schemas.json#/imports/defaultDomains
  - name: alerting
    type: data
    required: false
    schema:
      $ref: blueprint://schemas.json#/imports/alerting
  - name: globalMonitoring
    type: data
    required: false
    schema:
      $ref: blueprint://schemas.json#/imports/globalMonitoring
  - name: shootServiceAccountIssuer
    type: data
    required: false
    schema:
      $ref: blueprint://schemas.json#/imports/shootServiceAccountIssuer
  - name: openVPNDiffieHellmanKey
    type: data
    required: false
    schema:
      $ref: blueprint://schemas.json#/imports/openVPNDiffieHellmanKey
  - name: rbac
    type: data
    required: false
    schema:
      $ref: blueprint://schemas.json#/imports/rbac
  - name: certificateRotation
    type: data
    required: false
    schema:
      $ref: blueprint://schemas.json#/imports/certificateRotation
  - name: encryptionKeyRotation
    type: data
    required: false
    schema:
      $ref: blueprint://schemas.json#/imports/encryptionKeyRotation
  - name: restoreFrom
    type: data
    required: false
    schema:
      $ref: blueprint://schemas.json#/imports/restoreFrom
  - name: gardenerAPIServer
    type: data
    required: true
    schema:
      $ref: blueprint://schemas.json#/imports/gardenerAPIServer
  - name: gardenerControllerManager
    type: data
    required: false
    schema:
      $ref: blueprint://schemas.json#/imports/gardenerControllerManager
  - name: gardenerScheduler
    type: data
    required: false
    schema:
      $ref: blueprint://schemas.json#/imports/gardenerScheduler
  - name: gardenerAdmissionController
    type: data
    required: false
    schema:
      $ref: blueprint://schemas.json#/imports/gardenerAdmissionController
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
  - name: gardenerIdentity
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/gardenerIdentity
  - name: gardenerVersion
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/gardenerVersion
  - name: gardenerAPIServerCA
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/gardenerAPIServerCA
  - name: gardenerAPIServerTLSServing
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/gardenerAPIServerTLSServing
  - name: gardenerControllerManagerTLSServing
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/gardenerControllerManagerTLSServing
  - name: gardenerAdmissionControllerCA
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/gardenerAdmissionControllerCA
  - name: gardenerAdmissionControllerTLSServing
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/gardenerAdmissionControllerTLSServing
  - name: gardenerAPIServerCABundle
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/gardenerAPIServerCABundle
  - name: gardenerAdmissionControllerCABundle
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/gardenerAdmissionControllerCABundle
  - name: gardenerAPIServerEncryptionConfiguration
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/gardenerAPIServerEncryptionConfiguration
  - name: retiredEncryptionKeys
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/retiredEncryptionKeys
  - name: workloadIdentityKey
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/workloadIdentityKey
  - name: formerWorkloadIdentityKeys
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/formerWorkloadIdentityKeys
  - name: tokenExpiry
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/tokenExpiry
  - name: openVPNDiffieHellmanKey
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/openVPNDiffieHellmanKey
  - name: pending
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/pending
deployExecutions:
  - name: deploy
    type: GoTemplate
    template: |
      {{- $values := pick .imports "runtimeCluster" "version" "identity" "virtualGarden" "registryOverrides" "imagePullSecrets" "imagePullPolicy" "internalDomain" "defaultDomains" "alerting" "globalMonitoring" "shootServiceAccountIssuer" "openVPNDiffieHellmanKey" "rbac" "certificateRotation" "encryptionKeyRotation" "restoreFrom" "gardenerAPIServer" "gardenerControllerManager" "gardenerScheduler" "gardenerAdmissionController" }}
      {{- if .imports.virtualGardenCluster }}
      {{- $block := deepCopy (.imports.virtualGarden | default dict) }}
      {{- if not (hasKey $block "enabled") }}
      {{- $_ := set $block "enabled" true }}
      {{- end }}
      {{- $_ := set $values "virtualGarden" (set $block "kubeconfig" .imports.virtualGardenCluster) }}
      {{- end }}
      {{- /* Landscaper resolves the secretRef of the deploy item's own Target only. */}}
      {{- $target := "runtimeCluster" }}
      {{- if and (dig "spec" "secretRef" "" (.imports.virtualGardenCluster | default dict)) (not (dig "spec" "secretRef" "" (.imports.runtimeCluster | default dict))) }}
      {{- $target = "virtualGardenCluster" }}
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
