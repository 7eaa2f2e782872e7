# Alerts on the metrics of `groundwork watch --listen` and `groundwork status --output prometheus`.
# No rule aggregates, so an alert keeps the labels of its series: component, and in a landscape also part.
groups:
  - name: groundwork
    rules:
      # Groundwork renews a credential at 80% of its lifetime. If any lifetime is below 70 days, lower this threshold.
      - alert: GroundworkCredentialExpiresSoon
        expr: groundwork_credential_expiry_timestamp_seconds - time() < 14 * 86400 >= 3 * 86400
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "The {{ $labels.name }} of {{ $labels.component }} expires within 14 days."
          description: "Run groundwork reconcile. If you supplied this credential yourself, renew it at its source first."

      - alert: GroundworkCredentialExpiring
        expr: groundwork_credential_expiry_timestamp_seconds - time() < 3 * 86400
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: "The {{ $labels.name }} of {{ $labels.component }} expires within 3 days, or has expired."
          description: "Run groundwork reconcile. If you supplied this credential yourself, renew it at its source first."

      # watch retries at least every 5 minutes, and a run may take up to 30 minutes.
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
          summary: "Groundwork has reported a problem with {{ $labels.component }} for an hour."
          description: "Run groundwork status, and check that the imports are valid."

      - alert: GroundworkDrift
        expr: groundwork_drifted_objects > 0
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "Objects of {{ $labels.component }} differ from the imports."
          description: "Run groundwork plan to see the differences. Then run groundwork reconcile, or add the change to the imports."

      - alert: GroundworkRepeatedRepairs
        expr: changes(groundwork_repaired_objects_total[1h]) >= 5
        labels: { severity: warning }
        annotations:
          summary: "Something keeps editing the objects of {{ $labels.component }}."
          description: "The log of groundwork watch lists the objects. Their managedFields show who edits them."

      # The due time is derived from the backup schedule. It is 0 before the first successful backup, and while the
      # CronJob is missing.
      - alert: GroundworkBackupStale
        expr: time() > groundwork_backup_due_timestamp_seconds
        for: 30m
        labels: { severity: critical }
        annotations:
          summary: "The backup of the etcd of {{ $labels.component }} is overdue."
          description: "Run groundwork status, and look at the backup's Jobs in the namespace garden."

      # A shipper that does not answer has no lag to report. GroundworkObjectNotReady covers that.
      - alert: GroundworkBackupLagging
        expr: groundwork_backup_lag_seconds > 120
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: "The continuous backup of the etcd of {{ $labels.component }} has fallen behind."
          description: "Run groundwork status, which shows the shipper's last problem."

      - alert: GroundworkBackupUnverified
        expr: groundwork_backup_verification_ok == 0
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: "The backups of the etcd of {{ $labels.component }} may not be restorable."
          description: "The scheduled verification has failed or is overdue. Run groundwork backup verify."

      - alert: GroundworkBackupStoreFilling
        expr: groundwork_backup_store_free_bytes / groundwork_backup_store_size_bytes < 0.1
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "The claim with the backups of {{ $labels.component }} is over 90% full."
          description: "Enlarge the claim, shorten the retention, or use a remote store."

      # This also fires for etcd's alarms, and for an etcd PersistentVolumeClaim that is being deleted. watch checks
      # every 10 minutes.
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
          summary: "Groundwork has reported no metrics for 30 minutes."
          description: "Check that groundwork watch, or your job that runs groundwork status, is running and is scraped."

      - alert: GroundworkRotationPending
        expr: groundwork_pending_steps > 0
        for: 1d
        labels: { severity: warning }
        annotations:
          summary: "A rotation of {{ $labels.component }} has been unfinished for a day."
          description: "Run groundwork status. Its Pending section shows what the rotation is waiting for."
