specdrift: 1
waivers:
  - {path: spec.replicas, kind: Deployment, name: books, namespace: library, resource: books, reason: scaled by hand}
  - {path: "spec.template.spec.containers[*].livenessProbe", reason: tuned here}
  - {path: 'metadata.labels["example.com/team"]', reason: set by policy}
  - {manager: kubectl-edit, reason: a hot fix}
  - {kind: ConfigMap, name: books-poems, reason: kept elsewhere}
rewrites:
  - {from: example.com/, to: mirror.example/}
