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
  - name: runtimeClusterSettings
    type: data
    required: false
    schema:
      $ref: blueprint://schemas.json#/imports/runtimeClusterSettings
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
  - name: images
    type: data
    required: false
    schema:
      $ref: blueprint://schemas.json#/imports/images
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
  - name: platformAssignsUser
    type: data
    required: false
    schema:
      $ref: blueprint://schemas.json#/imports/platformAssignsUser
  - name: clusterDomain
    type: data
    required: false
    schema:
      $ref: blueprint://schemas.json#/imports/clusterDomain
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
  - name: gardenContents
    type: data
    required: false
    schema:
      $ref: blueprint://schemas.json#/imports/gardenContents
  - name: seeds
    type: data
    required: false
    schema:
      $ref: blueprint://schemas.json#/imports/seeds
  - name: sealing
    type: data
    required: false
    schema:
      $ref: blueprint://schemas.json#/imports/sealing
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
  - name: confirm
    type: data
    required: false
    schema:
      $ref: blueprint://schemas.json#/imports/confirm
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
        exportsWithoutKeys:
          type: boolean
        deleteWithInstallation:
          type: boolean
        imagePullSecrets:
          type: array
          items:
            type: object
            required:
              - name
            additionalProperties: false
            properties:
              name:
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
  - name: withoutKeys
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/withoutKeys
  - name: kubeconfigYaml
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/kubeconfigYaml
  - name: virtualGardenEndpoint
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/virtualGardenEndpoint
  - name: virtualGardenApiserverCaPem
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/virtualGardenApiserverCaPem
  - name: serviceAccountKeyPem
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/serviceAccountKeyPem
  - name: etcdUrl
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/etcdUrl
  - name: etcdCaPem
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/etcdCaPem
  - name: etcdClientTlsPem
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/etcdClientTlsPem
  - name: etcdClientTlsKeyPem
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/etcdClientTlsKeyPem
  - name: virtualGardenKeys
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/virtualGardenKeys
  - name: seal
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/seal
  - name: sealedKeys
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/sealedKeys
  - name: pending
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/pending
  - name: virtualGardenCluster
    type: target
    targetType: landscaper.gardener.cloud/kubernetes-cluster
deployExecutions:
  - name: deploy
    type: GoTemplate
    template: |
      {{- $values := pick .imports "runtimeCluster" "runtimeClusterSettings" "version" "identity" "virtualGarden" "images" "registryOverrides" "imagePullSecrets" "imagePullPolicy" "platformAssignsUser" "clusterDomain" "internalDomain" "defaultDomains" "alerting" "globalMonitoring" "shootServiceAccountIssuer" "openVPNDiffieHellmanKey" "rbac" "certificateRotation" "encryptionKeyRotation" "gardenContents" "seeds" "sealing" "restoreFrom" "gardenerAPIServer" "gardenerControllerManager" "gardenerScheduler" "gardenerAdmissionController" "confirm" }}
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
      {{- $args := concat (list "--timeout" "15m") ($options.args | default list) }}
      {{- if $options.exportsWithoutKeys }}
      {{- $args = append $args "--exports-without-keys" }}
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
            args: {{ toJson $args }}
            componentDescriptor: {{ toJson .componentDescriptorDef }}
            importValues: {{ toJson $values }}
      {{- if and $options.deleteWithInstallation ((.imports.virtualGardenCluster).spec).secretRef }}
      {{- fail "groundwork.deleteWithInstallation needs the kubeconfig of virtualGardenCluster in its spec.config, because the deletion Job cannot follow a secretRef" }}
      {{- end }}
      {{- /* Dropping this item would uninstall it, and so delete the component. Once made, it only loses its hooks. */}}
      {{- if or $options.deleteWithInstallation (.state).hasDeletionItem }}
      {{- $name := printf "delete-gardener-%s" (sha256sum "garden" | trunc 8) }}
        - name: groundwork-deletion
          type: landscaper.gardener.cloud/helm
          target:
            import: runtimeCluster
          timeout: 20m
          config:
            apiVersion: helm.deployer.landscaper.gardener.cloud/v1alpha1
            kind: ProviderConfiguration
            name: {{ $name }}
            namespace: groundwork
            createNamespace: true
            chart:
              archive:
                raw: H4sIAAAAAAAE/+3BwWrbQBAG4D3rKX6EDi1k5bFwEhD41FuvhVzDWpp615J2zO44Jgi9e0G05AHSBlL8fZ13STffvEtav7ppNP8AET3sdjC0gqEVDP3xSKA3oG3TbAmGzAe4ZHXJEJl3ohUMrWA+CXcOT5xykNjipSmim7jFMckl9ldJg+15ZA0SixdOOUhssa2ppsLc/Bc675JulKfz6JTzxosMuX5102j+GiJ62O1gaAVDKxj67b5pQG9A213z2MCQ+QCXrC4ZIvNOtIKhFcwnMc8WycUjo7pyOHq9QyWHE3eKdo/6yY0XzrUXGTKWpZhni8rFKOo0SMxo9+hDpyg9j1Od/caLDCXKc2Lb88jKJUrP41Rnv/Eig71yOHot8UXlh6YQj6iuHI5ev2JZinm2qJ7R7pFZUbkYRZ0GiRml53Gqs994kcH2PLKyPcsYutcS5YF/SmLrRQbbJXYaJN55kcHmS9cx99yXWJZini2qZ7R7ZFZUcjhxp/XE6nqnDqWLUdRpkJhLVC5GUadBYsayFNbaYp6h8j1LRCWHE3eKZSnm2YJjj2UpzM3Nzc2n8AuCd5+IAAwAAA==
            values:
      {{- if not $options.deleteWithInstallation }}
              hooks: []
      {{- else }}
              hooks:
                - { apiVersion: v1, kind: ServiceAccount, metadata: { name: {{ $name }} } }
                - apiVersion: rbac.authorization.k8s.io/v1
                  kind: Role
                  metadata: { name: {{ $name }}-0, namespace: {{ toJson "garden" }} }
                  rules:
                    - {"apiGroups":["coordination.k8s.io"],"resources":["leases"],"verbs":["create"]}
                    - {"apiGroups":["coordination.k8s.io"],"resources":["leases"],"resourceNames":["groundwork-gardener"],"verbs":["get","list","watch","update","delete"]}
                    - {"apiGroups":[""],"resources":["secrets"],"resourceNames":["groundwork-gardener"],"verbs":["update"]}
                    - {"apiGroups":[""],"resources":["configmaps","secrets","services"],"verbs":["get","list","delete"]}
                    - {"apiGroups":[""],"resources":["serviceaccounts"],"verbs":["get","delete"]}
                    - {"apiGroups":["apps"],"resources":["deployments"],"resourceNames":["gardener-apiserver","gardener-controller-manager","gardener-scheduler","gardener-admission-controller"],"verbs":["get","list","watch","delete"]}
                    - {"apiGroups":["policy"],"resources":["poddisruptionbudgets"],"verbs":["get","delete"]}
                    - {"apiGroups":["autoscaling"],"resources":["horizontalpodautoscalers"],"verbs":["get","delete"]}
                    - {"apiGroups":["autoscaling.k8s.io"],"resources":["verticalpodautoscalers"],"verbs":["get","delete"]}
                    - {"apiGroups":["autoscaling.k8s.io"],"resources":["hvpas"],"resourceNames":["gardener-apiserver-hvpa"],"verbs":["get","delete"]}
                    - {"apiGroups":[""],"resources":["pods"],"verbs":["list","watch","delete"]}
                - apiVersion: rbac.authorization.k8s.io/v1
                  kind: RoleBinding
                  metadata: { name: {{ $name }}-0, namespace: {{ toJson "garden" }} }
                  roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-0 }
                  subjects: [{ kind: ServiceAccount, name: {{ $name }}, namespace: groundwork }]
                - apiVersion: rbac.authorization.k8s.io/v1
                  kind: ClusterRole
                  metadata: { name: {{ $name }}-1 }
                  rules:
                    - {"apiGroups":[""],"resources":["namespaces"],"resourceNames":["garden"],"verbs":["get"]}
                    - {"apiGroups":[""],"resources":["configmaps"],"resourceNames":["cluster-autoscaler-status"],"verbs":["list"]}
                    - {"apiGroups":["scheduling.k8s.io"],"resources":["priorityclasses"],"resourceNames":["gardener-controlplane"],"verbs":["get","delete"]}
                - apiVersion: rbac.authorization.k8s.io/v1
                  kind: ClusterRoleBinding
                  metadata: { name: {{ $name }}-1 }
                  roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}-1 }
                  subjects: [{ kind: ServiceAccount, name: {{ $name }}, namespace: groundwork }]
                - apiVersion: rbac.authorization.k8s.io/v1
                  kind: Role
                  metadata: { name: {{ $name }}-2, namespace: {{ toJson "garden" }} }
                  rules:
                    - {"apiGroups":["apps"],"resources":["deployments","statefulsets"],"resourceNames":["virtual-garden-etcd-main","virtual-garden-kube-apiserver","virtual-garden-kube-controller-manager"],"verbs":["get","list","watch","delete"]}
                    - {"apiGroups":["batch"],"resources":["cronjobs"],"verbs":["get","list","watch","delete"]}
                    - {"apiGroups":["networking.k8s.io"],"resources":["networkpolicies"],"verbs":["get","list","watch","delete"]}
                    - {"apiGroups":[""],"resources":["pods/portforward"],"verbs":["get","create"]}
                - apiVersion: rbac.authorization.k8s.io/v1
                  kind: RoleBinding
                  metadata: { name: {{ $name }}-2, namespace: {{ toJson "garden" }} }
                  roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-2 }
                  subjects: [{ kind: ServiceAccount, name: {{ $name }}, namespace: groundwork }]
                - apiVersion: rbac.authorization.k8s.io/v1
                  kind: ClusterRole
                  metadata: { name: {{ $name }}-3 }
                  rules:
                    - {"apiGroups":["scheduling.k8s.io"],"resources":["priorityclasses"],"resourceNames":["gardener-controlplane-jobs"],"verbs":["get","list","watch","delete"]}
                - apiVersion: rbac.authorization.k8s.io/v1
                  kind: ClusterRoleBinding
                  metadata: { name: {{ $name }}-3 }
                  roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}-3 }
                  subjects: [{ kind: ServiceAccount, name: {{ $name }}, namespace: groundwork }]
      {{- if ne (toString (($values).virtualGarden).enabled) "true" }}
                - apiVersion: rbac.authorization.k8s.io/v1
                  kind: ClusterRole
                  metadata: { name: {{ $name }}-4 }
                  rules:
                    - {"apiGroups":[""],"resources":["namespaces"],"resourceNames":["garden"],"verbs":["get"]}
                    - {"apiGroups":[""],"resources":["namespaces"],"resourceNames":["gardener-system-public"],"verbs":["get"]}
                    - {"apiGroups":["apiregistration.k8s.io"],"resources":["apiservices"],"resourceNames":["v1.core.gardener.cloud","v1beta1.core.gardener.cloud","v1alpha1.operations.gardener.cloud","v1alpha1.security.gardener.cloud","v1alpha1.seedmanagement.gardener.cloud","v1alpha1.settings.gardener.cloud"],"verbs":["get","list","watch","delete"]}
                    - {"apiGroups":["admissionregistration.k8s.io"],"resources":["mutatingwebhookconfigurations","validatingwebhookconfigurations"],"resourceNames":["gardener-admission-controller"],"verbs":["get","delete"]}
                    - {"apiGroups":["admissionregistration.k8s.io"],"resources":["validatingwebhookconfigurations"],"resourceNames":["validate-namespace-deletion"],"verbs":["get","delete"]}
                    - {"apiGroups":["apiregistration.k8s.io"],"resources":["apiservices"],"resourceNames":["v1alpha1.core.gardener.cloud"],"verbs":["get","delete"]}
                    - {"apiGroups":["rbac.authorization.k8s.io"],"resources":["clusterroles"],"verbs":["get","delete"]}
                    - {"apiGroups":["rbac.authorization.k8s.io"],"resources":["clusterrolebindings"],"verbs":["get","delete"]}
                    - {"apiGroups":["core.gardener.cloud"],"resources":["seeds","shoots"],"verbs":["list"]}
                - apiVersion: rbac.authorization.k8s.io/v1
                  kind: ClusterRoleBinding
                  metadata: { name: {{ $name }}-4 }
                  roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}-4 }
                  subjects: [{ kind: ServiceAccount, name: {{ $name }}, namespace: groundwork }]
      {{- end }}
      {{- if ne (toString (($values).virtualGarden).enabled) "true" }}
                - apiVersion: rbac.authorization.k8s.io/v1
                  kind: Role
                  metadata: { name: {{ $name }}-5, namespace: {{ toJson "garden" }} }
                  rules:
                    - {"apiGroups":[""],"resources":["configmaps"],"verbs":["get","list","delete"]}
                    - {"apiGroups":[""],"resources":["secrets"],"verbs":["get","list","watch","delete"]}
                    - {"apiGroups":[""],"resources":["serviceaccounts"],"verbs":["get","delete"]}
                    - {"apiGroups":[""],"resources":["services","endpoints"],"resourceNames":["gardener-apiserver"],"verbs":["get","delete"]}
                    - {"apiGroups":["discovery.k8s.io"],"resources":["endpointslices"],"resourceNames":["gardener-apiserver"],"verbs":["get","delete"]}
                - apiVersion: rbac.authorization.k8s.io/v1
                  kind: RoleBinding
                  metadata: { name: {{ $name }}-5, namespace: {{ toJson "garden" }} }
                  roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-5 }
                  subjects: [{ kind: ServiceAccount, name: {{ $name }}, namespace: groundwork }]
      {{- end }}
      {{- if ne (toString (($values).virtualGarden).enabled) "true" }}
                - apiVersion: rbac.authorization.k8s.io/v1
                  kind: Role
                  metadata: { name: {{ $name }}-6, namespace: {{ toJson "kube-system" }} }
                  rules:
                    - {"apiGroups":[""],"resources":["configmaps"],"resourceNames":["cluster-identity"],"verbs":["get"]}
                    - {"apiGroups":["rbac.authorization.k8s.io"],"resources":["roles"],"resourceNames":["gardener.cloud:system:read-cluster-identity-configmap"],"verbs":["get","delete"]}
                    - {"apiGroups":["rbac.authorization.k8s.io"],"resources":["rolebindings"],"resourceNames":["gardener.cloud:apiserver:auth-reader","gardener.cloud:system:read-cluster-identity-configmap"],"verbs":["get","delete"]}
                - apiVersion: rbac.authorization.k8s.io/v1
                  kind: RoleBinding
                  metadata: { name: {{ $name }}-6, namespace: {{ toJson "kube-system" }} }
                  roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-6 }
                  subjects: [{ kind: ServiceAccount, name: {{ $name }}, namespace: groundwork }]
      {{- end }}
      {{- if ne (toString (($values).virtualGarden).enabled) "true" }}
                - apiVersion: rbac.authorization.k8s.io/v1
                  kind: Role
                  metadata: { name: {{ $name }}-7, namespace: {{ toJson "gardener-system-public" }} }
                  rules:
                    - {"apiGroups":[""],"resources":["configmaps"],"resourceNames":["gardener-info"],"verbs":["get","delete"]}
                    - {"apiGroups":["rbac.authorization.k8s.io"],"resources":["roles"],"resourceNames":["gardener.cloud:system:read-gardener-system-public"],"verbs":["get","delete"]}
                    - {"apiGroups":["rbac.authorization.k8s.io"],"resources":["rolebindings"],"resourceNames":["gardener.cloud:system:read-gardener-system-public"],"verbs":["get","delete"]}
                - apiVersion: rbac.authorization.k8s.io/v1
                  kind: RoleBinding
                  metadata: { name: {{ $name }}-7, namespace: {{ toJson "gardener-system-public" }} }
                  roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-7 }
                  subjects: [{ kind: ServiceAccount, name: {{ $name }}, namespace: groundwork }]
      {{- end }}
      {{- $kubeconfig := "{\"current-context\":\"here\",\"contexts\":[{\"name\":\"here\",\"context\":{\"cluster\":\"here\",\"user\":\"pod\"}}],\"clusters\":[{\"name\":\"here\",\"cluster\":{\"server\":\"https://kubernetes.default.svc\",\"certificate-authority\":\"/var/run/secrets/kubernetes.io/serviceaccount/ca.crt\"}}],\"users\":[{\"name\":\"pod\",\"user\":{\"tokenFile\":\"/var/run/secrets/kubernetes.io/serviceaccount/token\"}}]}" }}
      {{- $imports := set (deepCopy $values) "runtimeCluster" (dict "spec" (dict "config" (dict "kubeconfig" $kubeconfig))) }}
                - apiVersion: v1
                  kind: Secret
                  metadata: { name: {{ $name }} }
                  data:
                    imports.json: {{ toJson $imports | b64enc }}
                    components.json: {{ toJson .components | b64enc }}
                - apiVersion: batch/v1
                  kind: Job
                  metadata: { name: {{ $name }} }
                  spec:
                    # Helm replaces a failed Job at once. While this one backs off, its pods show why it fails.
                    backoffLimit: 3
                    activeDeadlineSeconds: 1080
                    template:
                      metadata:
                        labels: { app.kubernetes.io/name: groundwork-delete }
                      spec:
                        serviceAccountName: {{ $name }}
                        restartPolicy: Never
                        imagePullSecrets: {{ $options.imagePullSecrets | default list | toJson }}
                        securityContext: { runAsNonRoot: true, seccompProfile: { type: RuntimeDefault } }
                        volumes: [{ name: input, secret: { secretName: {{ $name }} } }]
                        containers:
                          - name: groundwork
                            image: {{ toJson $image }}
                            args:
                              - delete
                              - --imports=/input/imports.json
                              - --component-descriptor=/input/components.json
                              - --timeout=15m
      {{- /* These let the same input pass. No other flag does, so nothing lifts the guard. */}}
      {{- range $options.args }}
      {{- if has . (list "--allow-unknown-fields" "--allow-unsupported-version" "--allow-downgrade") }}
                              - {{ . }}
      {{- end }}
      {{- end }}
                            # As in every run under Landscaper, this keeps the imports from reading files and variables.
                            env: [{ name: OPERATION, value: DELETE }]
                            resources:
                              requests: { cpu: 100m, memory: 256Mi }
                            securityContext:
                              allowPrivilegeEscalation: false
                              readOnlyRootFilesystem: true
                              capabilities: { drop: [ALL] }
                            volumeMounts: [{ name: input, mountPath: /input, readOnly: true }]
      {{- end }}
      state:
        hasDeletionItem: true
      {{- end }}
exportExecutions:
  - name: export
    type: GoTemplate
    template: |
      {{- $exports := deepCopy (index .deployitems "groundwork" | default dict) }}
      {{- if $exports.kubeconfigYaml }}
      {{- $_ := set $exports "virtualGardenCluster" (dict "type" "landscaper.gardener.cloud/kubernetes-cluster" "config" (dict "kubeconfig" $exports.kubeconfigYaml)) }}
      {{- end }}
      exports: {{ toJson $exports }}
