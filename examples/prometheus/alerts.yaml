# Alerts on the metrics of `groundwork watch --listen` and `groundwork status --output prometheus`.
# No rule aggregates, so an alert keeps the labels of its series: component, and in a landscape also part.
groups:
  - name: groundwork
    rules:
      # Groundwork renews at 80% of a lifetime. Shorten this if you issue anything for less than 70 days.
      - alert: GroundworkCredentialExpiresSoon
        expr: groundwork_credential_expiry_timestamp_seconds - time() < 14 * 86400 >= 3 * 86400
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "The {{ $labels.name }} of {{ $labels.component }} expires within 14 days."
          description: "Run groundwork reconcile. If you supplied it, renew it at its source first."

      - alert: GroundworkCredentialExpiring
        expr: groundwork_credential_expiry_timestamp_seconds - time() < 3 * 86400
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: "The {{ $labels.name }} of {{ $labels.component }} expires within 3 days, or has expired."
          description: "Run groundwork reconcile. If you supplied it, renew it at its source first."

      # watch retries at least every 5 minutes, and a run may take 30.
      - alert: GroundworkRunsFailing
        expr: |
          increase(groundwork_reconciles_total{result="failure"}[1h]) > 0
          and ignoring (result) groundwork_healthy == 0
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: "The runs for {{ $labels.component }} keep failing."
          description: "The log of groundwork watch has the cause and its remedy."

      - alert: GroundworkUnhealthy
        expr: groundwork_healthy == 0
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "Groundwork has reported trouble with {{ $labels.component }} for an hour."
          description: "Run groundwork status, and check that the imports are valid."

      - alert: GroundworkDrift
        expr: groundwork_drifted_objects > 0
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "Objects of {{ $labels.component }} differ from the imports."
          description: "groundwork plan shows how. Reconcile, or put the change into the imports."

      - alert: GroundworkRepeatedRepairs
        expr: changes(groundwork_repaired_objects_total[1h]) >= 5
        labels: { severity: warning }
        annotations:
          summary: "Something keeps editing the objects of {{ $labels.component }}."
          description: "The log of groundwork watch names them, and their managedFields name the editor."

      # The time follows the backup's schedule. It is 0 until a backup has succeeded, and while the CronJob is missing.
      - alert: GroundworkBackupStale
        expr: time() > groundwork_backup_due_timestamp_seconds
        for: 30m
        labels: { severity: critical }
        annotations:
          summary: "The backup of the etcd of {{ $labels.component }} is overdue."
          description: "Run groundwork status, and look at the backup's Jobs in the namespace garden."

      # Also for a claim of etcd that is being deleted, and for etcd's alarms. watch looks every 10 minutes.
      - alert: GroundworkObjectNotReady
        expr: groundwork_object_ready == 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.object }} of {{ $labels.component }} is not ready."
          description: "groundwork status gives the cause. Read it before you delete a pod."

      # Without metrics, none of the other rules can fire.
      - alert: GroundworkSilent
        expr: absent(groundwork_healthy)
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "Groundwork has given no metrics for 30 minutes."
          description: "Check that groundwork watch, or your job that runs groundwork status, is running and is scraped."

      - alert: GroundworkRotationPending
        expr: groundwork_pending_steps > 0
        for: 1d
        labels: { severity: warning }
        annotations:
          summary: "A rotation of {{ $labels.component }} has been unfinished for a day."
          description: "groundwork status lists under Pending what it waits for."
