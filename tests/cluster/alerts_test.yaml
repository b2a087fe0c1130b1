# For `promtool test rules`.
rule_files: [../../adapters/deploy/alerts.yaml]
evaluation_interval: 5m
tests:
  - name: lasting drift alerts, and passing drift does not
    interval: 5m
    input_series:
      - series: specdrift_resource_drifted{kind="Shelf",namespace="books",name="lasting"}
        values: 1x24
      - series: specdrift_resource_drifted{kind="Shelf",namespace="books",name="passing"}
        values: 1x11 0x12
    alert_rule_test:
      - eval_time: 2h
        alertname: RegistryDrifted
        exp_alerts:
          - exp_labels: {severity: warning, kind: Shelf, namespace: books, name: lasting}
            exp_annotations:
              summary: Shelf books/lasting has drifted
              description: "`specdrift audit -A lasting` shows what differs."

  - name: an audit that stops succeeding alerts
    interval: 5m
    input_series:
      - {series: specdrift_last_success_timestamp_seconds, values: 0x48}
    alert_rule_test:
      - {eval_time: 150m, alertname: RegistryAuditStale, exp_alerts: []}
      - eval_time: 4h
        alertname: RegistryAuditStale
        exp_alerts: &stale
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: No audit of the registries has been done in full for hours
              description: The log of the latest specdrift pod names the cause.

  - name: and so does one that never ran
    interval: 5m
    alert_rule_test:
      - {eval_time: 3h, alertname: RegistryAuditStale, exp_alerts: *stale}

  - name: and so does a cluster that never answered, beside one that does
    interval: 5m
    input_series:
      - {series: 'specdrift_errors{context="east"}', values: 0x48}
      - {series: 'specdrift_errors{context="west"}', values: 1x48}
      - {series: 'specdrift_last_success_timestamp_seconds{context="east"}', values: 0+300x48}
    alert_rule_test:
      - eval_time: 3h
        alertname: RegistryAuditStale
        exp_alerts:
          - exp_labels: {severity: warning, context: west}
            exp_annotations:
              summary: No audit of the registries has been done in full for hours
              description: The log of the latest specdrift pod names the cause.
