# Runs Groundwork as a long-running controller, instead of the CronJob.
# It needs the RBAC files and exports-claim.yaml from this folder, and the Secret groundwork-input. Changes to that
# Secret are picked up without a restart. See docs/running.md.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: groundwork
  namespace: groundwork
spec:
  replicas: 1
  # Two pods with different imports would undo each other's work.
  strategy: { type: Recreate }
  selector:
    matchLabels: { app: groundwork }
  template:
    metadata:
      labels: { app: groundwork }
    spec:
      serviceAccountName: groundwork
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
            - watch
            - --imports=/input/imports.yaml
            - --component-descriptor=/input/component-descriptor.yaml
            - --exports=/output/exports.yaml
            - --listen=:8080
          ports:
            - { name: metrics, containerPort: 8080 }
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
          readinessProbe:
            httpGet: { path: /readyz, port: metrics }
          resources:
            requests: { cpu: 50m, memory: 320Mi }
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
