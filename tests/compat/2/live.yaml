apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: shelves.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Shelf, plural: shelves}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
            spec:
              type: object
              properties:
                database: {type: string}
                login: {type: string}
                plugins: {type: string}
                index: {type: boolean}
                paused: {type: boolean}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: shelf-operator, namespace: operators, labels: {app: shelf-operator}}
spec:
  template:
    spec:
      containers:
        - name: manager
          image: example.com/shelf-operator:2.1
          env:
            - {name: WATCH_NAMESPACE, value: library}
            - {name: SHELF_IMAGE, value: "example.com/shelf:2"}
            - {name: REGION, value: north}
---
apiVersion: example.com/v1
kind: Shelf
metadata: {name: books, namespace: library}
spec: {database: 'postgres://new/books', login: reader}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: books
  namespace: library
  generation: 1
  ownerReferences: [{apiVersion: example.com/v1, kind: Shelf, name: books, controller: true}]
  managedFields:
    - manager: shelf-operator
      fieldsV1: {f:spec: {f:template: {f:spec: {f:containers: {'k:{"name":"server"}': {f:env: {'k:{"name":"DATABASE"}': {f:value: {}}}}}}}}}
    - manager: kubectl-set
      time: "2026-01-02T03:04:05Z"
      fieldsV1: {f:spec: {f:template: {f:spec: {f:containers: {'k:{"name":"server"}': {f:env: {'k:{"name":"DEBUG"}': {.: {}, f:name: {}, f:value: {}}}}}}}}}
spec:
  template:
    spec:
      containers:
        - name: server
          image: example.com/shelf:2
          env: [{name: REGION, value: north}, {name: DATABASE, value: 'postgres://old/books'}, {name: DEBUG, value: '1'}]
---
apiVersion: example.com/v1
kind: Shelf
metadata: {name: maps, namespace: library}
spec: {}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: maps
  namespace: library
  generation: 1
  ownerReferences: [{apiVersion: example.com/v1, kind: Shelf, name: maps, controller: true}]
spec:
  template:
    spec:
      containers:
        - name: server
          image: example.com/shelf:2
          env: [{name: REGION, value: north}]
---
apiVersion: example.com/v1
kind: Shelf
metadata: {name: poems, namespace: library}
spec: {}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: poems
  namespace: library
  generation: 1
  ownerReferences: [{apiVersion: example.com/v1, kind: Shelf, name: poems, controller: true}]
spec:
  template:
    spec:
      containers:
        - name: server
          image: example.com/shelf:2
          env: [{name: REGION, value: north}]
---
apiVersion: example.com/v1
kind: Shelf
metadata: {name: novels, namespace: library}
spec: {}
status: {conditions: [{type: Degraded, status: 'True', reason: NoRoom, message: It is full}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: novels
  namespace: library
  generation: 1
  ownerReferences: [{apiVersion: example.com/v1, kind: Shelf, name: novels, controller: true}]
spec:
  template:
    spec:
      containers:
        - name: server
          image: example.com/shelf:2
          env: [{name: REGION, value: north}]
