# Runs reconcile once.
# It needs the RBAC files and exports-claim.yaml from this folder, and the Secret groundwork-input. See docs/running.md.
apiVersion: batch/v1
kind: Job
metadata:
  generateName: groundwork-
  namespace: groundwork
spec:
  ttlSecondsAfterFinished: 604800
  # After a timeout (exit code 4) or a deleted pod (1), the next pod continues the work. Only bad input (2) is not
  # retried.
  backoffLimit: 2
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions: [{ type: DisruptionTarget, status: "True" }]
      - action: FailJob
        onExitCodes: { operator: In, values: [2] }
  template:
    spec:
      serviceAccountName: groundwork
      restartPolicy: Never
      securityContext:
        runAsNonRoot: true
        # Lets the image's user write to the volume. The change policy keeps the exports file at mode 0600.
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: groundwork
          image: registry.example/groundwork:0.1.0
          args:
            - reconcile
            - --imports=/input/imports.yaml
            - --component-descriptor=/input/component-descriptor.yaml
            - --exports=/output/exports.yaml
            - --timeout=30m
          resources:
            requests: { cpu: 100m, memory: 256Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: input, mountPath: /input, readOnly: true }
            - { name: output, mountPath: /output }
      volumes:
        - name: input
          secret: { secretName: groundwork-input }
        - name: output
          persistentVolumeClaim: { claimName: groundwork-exports }
