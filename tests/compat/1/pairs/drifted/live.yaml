apiVersion: apps/v1
kind: Deployment
metadata:
  name: books
  namespace: library
  uid: deployment-1
  generation: 3
  labels: {app: shelf, tier: other, example.com/team: b}
  annotations: {books.example.com/url: "https://shelf.example/books", hash: abc}
  managedFields:
    - manager: shelf-operator
      fieldsV1: {f:spec: {f:template: {f:spec: {f:containers: {'k:{"name":"server"}': {f:env: {'k:{"name":"LEFT"}': {}}}}}}}}
    - manager: kubectl-edit
      fieldsV1: {f:spec: {f:template: {f:spec: {f:containers: {'k:{"name":"server"}': {f:env: {'k:{"name":"MODE"}': {f:value: {}}}}}}}}}
spec:
  replicas: 2
  template:
    spec:
      containers:
        - name: server
          image: mirror.example/shelf:1
          args: [--viewer]
          livenessProbe: {httpGet: {path: /other, port: 8080}}
          envFrom: [{secretRef: {name: config-5f7}}]
          env:
            - {name: TITLE, value: Books}
            - {name: PIN, value: "1234"}
            - {name: REGION, value: north}
            - {name: SETTINGS, value: '{"open":true,"title":"Books and more"}'}
            - {name: MODE, value: hot}
            - {name: LEFT, value: over}
            - {name: INJECTED, value: by a webhook}
        - {name: viewer, image: "example.com/viewer:1"}
        - {name: proxy, image: "proxy:1", workingDir: /tmp/x}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: books-maps, namespace: library, resourceVersion: "7"}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: books-hidden, namespace: library, labels: {shelf: books}}}
---
apiVersion: example.com/v1
kind: Catalogue
metadata: {name: library-books}
spec:
  own: kept
  $escaped: ${plain}
  given: [Open, v2, kept, serif, keys, 1]
  arithmetic: [5, 3, 1, 0.5]
  logic: [true, false, true, false, false, true]
  choice: 1
  nulls: [true, true, 0]
  text: [true, false, true, A-B]
  lists: [false, true, [2, 6], 2]
  conversions: ["1", 2, 1.5, 1m30s]
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: dark, namespace: themes}, data: {font: serif}}
---
{apiVersion: v1, kind: Secret, metadata: {name: keys, namespace: library}}
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}}
