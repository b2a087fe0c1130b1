specdrift: 1
resource:
  apiVersion: example.com/v1
  kind: Gallery
  namespace: wrong
  name: stale
fingerprints:
- bff58d07d982399d
sandbox:
  hadEnvironment: true
  managers:
  - gallery-operator
  inputs:
  - apiVersion: v1
    kind: Secret
    name: login
  lacked:
  - tls
  uncheckedKinds:
  - ClusterRole
  waitedFor: readiness
  statusFields:
  - conditions
objects:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: stale-settings
    namespace: wrong
  data:
    gallery.ini: |-
      address = stale.wrong.svc
      session_key = ((unchecked: it differs from run to run))
    comment: '((unchecked: it is secret, and copied from spec.comment))'
    url: ''
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: stale
    namespace: wrong
  spec:
    template:
      metadata:
        annotations:
          example.com/settings-checksum: '((unchecked: it records history))'
      spec:
        containers:
        - name: gallery
          image: example.com/gallery:2
