apiVersion: example.com/v1
kind: Shelf
metadata: {name: books, namespace: library}
spec: {database: 'postgres://new/books', login: reader}
---
apiVersion: example.com/v1
kind: Shelf
metadata: {name: maps, namespace: library}
spec: {}
---
apiVersion: example.com/v1
kind: Shelf
metadata: {name: poems, namespace: library}
spec: {}
---
apiVersion: example.com/v1
kind: Shelf
metadata: {name: novels, namespace: library}
spec: {}
