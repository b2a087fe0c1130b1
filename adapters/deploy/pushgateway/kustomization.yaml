# A Job ends before Prometheus can scrape it, so this pushes its metrics to a Pushgateway.
# Scrape that with `honor_labels: true`, or its own namespace replaces each registry's.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: cronjob.yaml
