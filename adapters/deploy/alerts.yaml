# Prometheus rules for the hourly CronJob or the watch. For a PrometheusRule, put `groups` under
# its `spec`.
#
# Where Prometheus adds a `namespace` label of its own, it renames the resource's to
# `exported_namespace`. The summaries name the resource's namespace in either case.
groups:
  - name: specdrift
    rules:
      - alert: RegistryDrifted
        expr: specdrift_resource_drifted == 1
        for: 90m # Two audits in a row.
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.kind }} {{ if not $labels.no_namespace -}}
            {{ or $labels.exported_namespace $labels.namespace }}/{{ end }}{{ $labels.name }}
            has drifted
          description: "`specdrift audit -A {{ $labels.name }}` shows what differs."
      - alert: RegistryBlocked
        expr: specdrift_resource_blocked == 1
        for: 90m
        labels: {severity: warning}
        annotations:
          summary: >-
            The operator refuses {{ $labels.kind }} {{ if not $labels.no_namespace -}}
            {{ or $labels.exported_namespace $labels.namespace }}/{{ end }}{{ $labels.name }}
          description: "`specdrift audit -A {{ $labels.name }}` gives the reason."
      # A resource that cannot be compared may drift without either alert above firing.
      - alert: RegistryUnchecked
        expr: specdrift_resource_unchecked == 1
        for: 90m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.kind }} {{ if not $labels.no_namespace -}}
            {{ or $labels.exported_namespace $labels.namespace }}/{{ end }}{{ $labels.name }}
            could not be checked for drift
          description: "`specdrift audit -A {{ $labels.name }}` gives the reason."
      # Without this one, a job that fails or never runs would look like a clean cluster. Its last
      # clause is for one cluster of several that has no time of success, while the others do.
      - alert: RegistryAuditStale
        expr: >-
          time() - specdrift_last_success_timestamp_seconds > 3600
          or absent(specdrift_last_success_timestamp_seconds)
          or (specdrift_errors{context!=""} unless specdrift_last_success_timestamp_seconds)
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: No audit of the registries has been done in full for hours
          description: The log of the latest specdrift pod names the cause.
