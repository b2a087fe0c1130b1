specdrift: 1
description: Every key of an expectation.
needsUpdating: true
verdict: drifted
strict: false
complete: true
params: {image: "example.com/shelf:1"}
waivers:
  - {path: spec.replicas, reason: scaled by hand}
  - {path: "spec.template.spec.containers[*].livenessProbe", reason: tuned here}
  - {path: 'metadata.labels["example.com/team"]', reason: set by policy}
  - {manager: kubectl-edit, reason: a hot fix}
  - {kind: ConfigMap, name: books-poems, reason: kept elsewhere}
rewrites: [{from: example.com/, to: mirror.example/}]
findings:
  - {type: changed, path: "spec.template.spec.containers[server].args"}
  - {type: changed, path: "spec.template.spec.containers[server].env[PIN].value"}
  - {type: extra, path: "spec.template.spec.containers[server].env[LEFT]"}
  - {type: extra, path: "spec.template.spec.containers[viewer]"}
  - {type: missing, path: data.topic, object: ConfigMap/books-maps}
  - {type: missing, path: "", object: ConfigMap/books-novels}
  - {type: extra, path: "", object: ConfigMap/books-hidden}
patch:
  Deployment/books:
    - {op: replace, path: /spec/template/spec/containers/0/args, value: [--headless, --quiet, --mirror=one, --mirror=two]}
    - {op: replace, path: /spec/template/spec/containers/0/env/1/value, value: "4711"}
    - {op: remove, path: /spec/template/spec/containers/0/env/5}
    - {op: remove, path: /spec/template/spec/containers/1}
  ConfigMap/books-maps: [{op: add, path: /data, value: {topic: maps}}]
