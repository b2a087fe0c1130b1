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

  - name: the resource's namespace is named if Prometheus adds none
    interval: 5m
    input_series:
      - series: specdrift_resource_drifted{kind="Shelf",namespace="books",name="main"}
        values: 1x24
      - series: specdrift_resource_blocked{kind="Shelf",namespace="books",name="main"}
        values: 1x24
      - series: specdrift_resource_unchecked{kind="Shelf",namespace="books",name="main"}
        values: 1x24
      - series: specdrift_resource_unchecked{kind="Shelf",namespace="books",name="compared"}
        values: 0x24
    alert_rule_test:
      - eval_time: 2h
        alertname: RegistryDrifted
        exp_alerts:
          - exp_labels: &own
              {severity: warning, kind: Shelf, name: main, namespace: books}
            exp_annotations:
              summary: Shelf books/main has drifted
              description: "`specdrift audit -A main` shows what differs."
      - eval_time: 2h
        alertname: RegistryBlocked
        exp_alerts:
          - exp_labels: *own
            exp_annotations:
              summary: The operator refuses Shelf books/main
              description: "`specdrift audit -A main` gives the reason."
      - eval_time: 2h
        alertname: RegistryUnchecked
        exp_alerts:
          - exp_labels: *own
            exp_annotations:
              summary: Shelf books/main could not be checked for drift
              description: "`specdrift audit -A main` gives the reason."

  - name: and if Prometheus adds its own
    interval: 5m
    input_series:
      - series: specdrift_resource_drifted{kind="Shelf",namespace="specdrift",exported_namespace="books",name="main"}
        values: 1x24
      - series: specdrift_resource_blocked{kind="Shelf",namespace="specdrift",exported_namespace="books",name="main"}
        values: 1x24
      - series: specdrift_resource_unchecked{kind="Shelf",namespace="specdrift",exported_namespace="books",name="main"}
        values: 1x24
    alert_rule_test:
      - eval_time: 2h
        alertname: RegistryDrifted
        exp_alerts:
          - exp_labels: &added
              {severity: warning, kind: Shelf, name: main, namespace: specdrift, exported_namespace: books}
            exp_annotations:
              summary: Shelf books/main has drifted
              description: "`specdrift audit -A main` shows what differs."
      - eval_time: 2h
        alertname: RegistryBlocked
        exp_alerts:
          - exp_labels: *added
            exp_annotations:
              summary: The operator refuses Shelf books/main
              description: "`specdrift audit -A main` gives the reason."
      - eval_time: 2h
        alertname: RegistryUnchecked
        exp_alerts:
          - exp_labels: *added
            exp_annotations:
              summary: Shelf books/main could not be checked for drift
              description: "`specdrift audit -A main` gives the reason."

  - name: and a cluster-scoped resource is not given that of the scraped pod
    interval: 5m
    input_series:
      - series: specdrift_resource_drifted{kind="Shelf",namespace="specdrift",no_namespace="true",name="main"}
        values: 1x24
      - series: specdrift_resource_blocked{kind="Shelf",namespace="specdrift",no_namespace="true",name="main"}
        values: 1x24
      - series: specdrift_resource_unchecked{kind="Shelf",namespace="specdrift",no_namespace="true",name="main"}
        values: 1x24
    alert_rule_test:
      - eval_time: 2h
        alertname: RegistryDrifted
        exp_alerts:
          - exp_labels: &none
              {severity: warning, kind: Shelf, name: main, namespace: specdrift, no_namespace: "true"}
            exp_annotations:
              summary: Shelf main has drifted
              description: "`specdrift audit -A main` shows what differs."
      - eval_time: 2h
        alertname: RegistryBlocked
        exp_alerts:
          - exp_labels: *none
            exp_annotations:
              summary: The operator refuses Shelf main
              description: "`specdrift audit -A main` gives the reason."
      - eval_time: 2h
        alertname: RegistryUnchecked
        exp_alerts:
          - exp_labels: *none
            exp_annotations:
              summary: Shelf main could not be checked for drift
              description: "`specdrift audit -A main` gives the reason."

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
