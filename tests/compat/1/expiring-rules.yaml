specdrift: 1
waivers:
  - {path: spec.replicas, reason: scaled by hand, expires: 2999-12-31}
  - {kind: Deployment, reason: a hot fix, expires: 2020-01-31}
