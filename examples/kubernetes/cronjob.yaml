# A reconcile each night: it renews what is due, repairs drift, and otherwise writes nothing but its Lease.
# It needs the RBAC and the claim beside this file, and the Secret groundwork-input. See docs/running.md.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: groundwork
  namespace: groundwork
spec:
  schedule: "17 3 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 21600
  failedJobsHistoryLimit: 3
  jobTemplate:
    spec:
      # The next pod goes on from a missed deadline (exit code 4) or a deleted pod (1). Only bad input (2) is final.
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
            # Lets the image's user write to the claim. The policy keeps the exports at mode 0600.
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
