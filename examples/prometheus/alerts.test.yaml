# Run with: promtool test rules alerts.test.yaml
# Each case has one series for which the alert must fire, and one for which it must not.
rule_files: [alerts.yaml]
evaluation_interval: 5m
tests:
  - name: credentials that end in 1, 10 and 60 days
    interval: 5m
    input_series:
      - series: groundwork_credential_expiry_timestamp_seconds{component="gardener",name="token"}
        values: 86400+0x24
      - series: groundwork_credential_expiry_timestamp_seconds{component="gardener",name="certificate"}
        values: 864000+0x24
      - series: groundwork_credential_expiry_timestamp_seconds{component="gardener",name="CA"}
        values: 5184000+0x24
    promql_expr_test:
      - expr: ALERTS{alertname="GroundworkCredentialExpiring",alertstate="firing"}
        eval_time: 2h
        exp_samples:
          - labels: ALERTS{alertname="GroundworkCredentialExpiring",alertstate="firing",severity="critical",component="gardener",name="token"}
            value: 1
      - expr: ALERTS{alertname="GroundworkCredentialExpiresSoon",alertstate="firing"}
        eval_time: 2h
        exp_samples:
          - labels: ALERTS{alertname="GroundworkCredentialExpiresSoon",alertstate="firing",severity="warning",component="gardener",name="certificate"}
            value: 1

  - name: runs that keep failing, and one failure that a retry cured
    interval: 5m
    input_series:
      - series: groundwork_reconciles_total{component="gardener",part="control-plane",result="failure"}
        values: 0+1x24
      - series: groundwork_healthy{component="gardener",part="control-plane"}
        values: 0+0x24
      - series: groundwork_reconciles_total{component="gardener",part="seed/first",result="failure"}
        values: 0 1+0x23
      - series: groundwork_healthy{component="gardener",part="seed/first"}
        values: 1 0 1+0x22
    promql_expr_test:
      - expr: ALERTS{alertname="GroundworkRunsFailing",alertstate="firing"}
        eval_time: 30m
        exp_samples:
          - labels: ALERTS{alertname="GroundworkRunsFailing",alertstate="firing",severity="critical",component="gardener",part="control-plane",result="failure"}
            value: 1
      - expr: ALERTS{alertname="GroundworkUnhealthy",alertstate="firing"}
        eval_time: 30m
        exp_samples: []
      - expr: ALERTS{alertname="GroundworkUnhealthy",alertstate="firing"}
        eval_time: 90m
        exp_samples:
          - labels: ALERTS{alertname="GroundworkUnhealthy",alertstate="firing",severity="warning",component="gardener",part="control-plane"}
            value: 1

  - name: drift that stays, and drift that a run repaired
    interval: 5m
    input_series:
      - series: groundwork_drifted_objects{component="gardener",part="control-plane"}
        values: 2+0x24
      - series: groundwork_drifted_objects{component="gardener",part="seed/first"}
        values: 0+0x14 2+0x6 0 0
    promql_expr_test:
      - expr: ALERTS{alertname="GroundworkDrift",alertstate="firing"}
        eval_time: 100m
        exp_samples:
          - labels: ALERTS{alertname="GroundworkDrift",alertstate="firing",severity="warning",component="gardener",part="control-plane"}
            value: 1

  - name: a fight over an object, and one large repair
    interval: 5m
    input_series:
      - series: groundwork_repaired_objects_total{component="gardener",part="control-plane"}
        values: 0+1x12
      - series: groundwork_repaired_objects_total{component="gardener",part="seed/first"}
        values: 0 30+0x11
    promql_expr_test:
      - expr: ALERTS{alertname="GroundworkRepeatedRepairs",alertstate="firing"}
        eval_time: 1h
        exp_samples:
          - labels: ALERTS{alertname="GroundworkRepeatedRepairs",alertstate="firing",severity="warning",component="gardener",part="control-plane"}
            value: 1

  - name: hourly backups that have stopped, hourly ones that go on, and daily ones
    interval: 5m
    input_series:
      - series: groundwork_backup_due_timestamp_seconds{component="gardener",instance="stopped"}
        values: 6300+0x60
      - series: groundwork_backup_due_timestamp_seconds{component="gardener",instance="running"}
        values: 3000+300x60
      - series: groundwork_backup_due_timestamp_seconds{component="gardener",instance="daily"}
        values: 89100+0x60
    promql_expr_test:
      - expr: ALERTS{alertname="GroundworkBackupStale",alertstate="firing"}
        eval_time: 2h
        exp_samples: []
      - expr: ALERTS{alertname="GroundworkBackupStale",alertstate="firing"}
        eval_time: 4h
        exp_samples:
          - labels: ALERTS{alertname="GroundworkBackupStale",alertstate="firing",severity="critical",component="gardener",instance="stopped"}
            value: 1

  - name: a shipper that falls behind, a verification that fails, and a claim that fills, each beside a healthy one
    interval: 5m
    input_series:
      - series: groundwork_backup_lag_seconds{component="gardener",instance="bad"}
        values: 5+300x24
      - series: groundwork_backup_lag_seconds{component="gardener",instance="good"}
        values: 5+0x24
      - series: groundwork_backup_verification_ok{component="gardener",instance="bad"}
        values: 0+0x24
      - series: groundwork_backup_verification_ok{component="gardener",instance="good"}
        values: 1+0x24
      - series: groundwork_backup_store_free_bytes{component="gardener",instance="bad"}
        values: 9+0x24
      - series: groundwork_backup_store_free_bytes{component="gardener",instance="good"}
        values: 11+0x24
      - series: groundwork_backup_store_size_bytes{component="gardener",instance="bad"}
        values: 100+0x24
      - series: groundwork_backup_store_size_bytes{component="gardener",instance="good"}
        values: 100+0x24
    promql_expr_test:
      - expr: ALERTS{alertname=~"GroundworkBackup.*",alertstate="firing"}
        eval_time: 2h
        exp_samples:
          - labels: ALERTS{alertname="GroundworkBackupLagging",alertstate="firing",severity="critical",component="gardener",instance="bad"}
            value: 1
          - labels: ALERTS{alertname="GroundworkBackupUnverified",alertstate="firing",severity="critical",component="gardener",instance="bad"}
            value: 1
          - labels: ALERTS{alertname="GroundworkBackupStoreFilling",alertstate="firing",severity="warning",component="gardener",instance="bad"}
            value: 1

  - name: a claim that stays in trouble, and a pod that restarted
    interval: 5m
    input_series:
      - series: groundwork_object_ready{component="gardener",object="claim"}
        values: 0+0x6
      - series: groundwork_object_ready{component="gardener",object="pod"}
        values: 1 1 1 1 1 0 0
    promql_expr_test:
      - expr: ALERTS{alertname="GroundworkObjectNotReady",alertstate="firing"}
        eval_time: 30m
        exp_samples:
          - labels: ALERTS{alertname="GroundworkObjectNotReady",alertstate="firing",severity="warning",component="gardener",object="claim"}
            value: 1

  - name: metrics that end after an hour
    interval: 5m
    input_series:
      - series: groundwork_healthy{component="gardener"}
        values: 1+0x12
    promql_expr_test:
      - expr: ALERTS{alertname="GroundworkSilent",alertstate="firing"}
        eval_time: 1h
        exp_samples: []
      - expr: ALERTS{alertname="GroundworkSilent",alertstate="firing"}
        eval_time: 2h
        exp_samples:
          - labels: ALERTS{alertname="GroundworkSilent",alertstate="firing",severity="warning"}
            value: 1

  - name: a rotation that waits, and one that the next night finished
    interval: 5m
    input_series:
      - series: groundwork_pending_steps{component="gardener",part="control-plane"}
        values: 1+0x300
      - series: groundwork_pending_steps{component="gardener",part="seed/first"}
        values: 1+0x280 0+0x19
    promql_expr_test:
      - expr: ALERTS{alertname="GroundworkRotationPending",alertstate="firing"}
        eval_time: 23h
        exp_samples: []
      - expr: ALERTS{alertname="GroundworkRotationPending",alertstate="firing"}
        eval_time: 25h
        exp_samples:
          - labels: ALERTS{alertname="GroundworkRotationPending",alertstate="firing",severity="warning",component="gardener",part="control-plane"}
            value: 1
