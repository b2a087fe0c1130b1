# The live objects for the folder `recordings`.
apiVersion: example.com/v1
kind: Gallery
metadata: {name: stale, namespace: wrong}
spec: {comment: An apply that empties the spec is refused., replicas: 1}
status: {url: "https://stale.example.com"}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: stale-settings, namespace: wrong}
data:
  gallery.ini: "address = stale.wrong.svc\nsession_key = 0123"
  comment: An apply that empties the spec is refused.
  url: https://stale.example.com
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: stale, namespace: wrong}
spec:
  template:
    metadata:
      annotations: {example.com/settings-checksum: abc}
    spec:
      containers: [{name: gallery, image: "example.com/gallery:1"}]
---
apiVersion: v1
kind: Service
metadata:
  name: stale-public
  namespace: wrong
  ownerReferences: [{apiVersion: example.com/v1, kind: Gallery, name: stale}]
