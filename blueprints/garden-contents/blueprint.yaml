# Generated from schemas/garden-contents by "npm run generate". Do not edit.
apiVersion: landscaper.gardener.cloud/v1alpha1
kind: Blueprint
jsonSchemaVersion: http://json-schema.org/draft-07/schema#
imports:
  - name: gardenCluster
    type: target
    required: true
    targetType: landscaper.gardener.cloud/kubernetes-cluster
  - name: identity
    type: data
    required: false
    schema:
      $ref: blueprint://schemas.json#/imports/identity
  - name: gardenContents
    type: data
    required: true
    schema:
      $ref: blueprint://schemas.json#/imports/gardenContents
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
  - name: objects
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/objects
  - name: installation
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/installation
  - name: pending
    type: data
    schema:
      $ref: blueprint://schemas.json#/exports/pending
deployExecutions:
  - name: deploy
    type: GoTemplate
    template: |
      {{- $values := pick .imports "gardenCluster" "identity" "gardenContents" "confirm" }}
      {{- /* Landscaper resolves the secretRef of the deploy item's own Target only. */}}
      {{- $target := "gardenCluster" }}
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
      {{- /* Dropping this item would uninstall it, and so delete the component. Once made, it only loses its hooks. */}}
      {{- if or $options.deleteWithInstallation (.state).hasDeletionItem }}
      {{- $name := printf "delete-garden-contents-%s" (sha256sum "garden" | trunc 8) }}
        - name: groundwork-deletion
          type: landscaper.gardener.cloud/helm
          target:
            import: gardenCluster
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
                    - {"apiGroups":[""],"resources":["namespaces"],"verbs":["get"]}
                    - {"apiGroups":[""],"resources":["secrets"],"resourceNames":["groundwork-garden-contents"],"verbs":["get","update","delete"]}
                    - {"apiGroups":["coordination.k8s.io"],"resources":["leases"],"verbs":["create"]}
                    - {"apiGroups":["coordination.k8s.io"],"resources":["leases"],"resourceNames":["groundwork-garden-contents"],"verbs":["get","list","watch","update","delete"]}
                - apiVersion: rbac.authorization.k8s.io/v1
                  kind: RoleBinding
                  metadata: { name: {{ $name }}-0, namespace: {{ toJson "garden" }} }
                  roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-0 }
                  subjects: [{ kind: ServiceAccount, name: {{ $name }}, namespace: groundwork }]
                - apiVersion: rbac.authorization.k8s.io/v1
                  kind: ClusterRole
                  metadata: { name: {{ $name }}-1 }
                  rules:
                    - {"apiGroups":["*"],"resources":["*"],"verbs":["get","list","watch","delete"]}
                    - {"apiGroups":[""],"resources":["namespaces"],"verbs":["patch"]}
                - apiVersion: rbac.authorization.k8s.io/v1
                  kind: ClusterRoleBinding
                  metadata: { name: {{ $name }}-1 }
                  roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}-1 }
                  subjects: [{ kind: ServiceAccount, name: {{ $name }}, namespace: groundwork }]
      {{- $kubeconfig := "{\"current-context\":\"here\",\"contexts\":[{\"name\":\"here\",\"context\":{\"cluster\":\"here\",\"user\":\"pod\"}}],\"clusters\":[{\"name\":\"here\",\"cluster\":{\"server\":\"https://kubernetes.default.svc\",\"certificate-authority\":\"/var/run/secrets/kubernetes.io/serviceaccount/ca.crt\"}}],\"users\":[{\"name\":\"pod\",\"user\":{\"tokenFile\":\"/var/run/secrets/kubernetes.io/serviceaccount/token\"}}]}" }}
      {{- $imports := set (deepCopy $values) "gardenCluster" (dict "spec" (dict "config" (dict "kubeconfig" $kubeconfig))) }}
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
      exports: {{ index .deployitems "groundwork" | toJson }}
