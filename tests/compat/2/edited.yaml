apiVersion: example.com/v1
kind: Shelf
metadata: {name: books, namespace: library}
spec: {database: 'postgres://new/books', login: reader, index: true}
---
apiVersion: example.com/v1
kind: Shelf
metadata: {name: maps, namespace: library}
spec: {plugins: search}
---
apiVersion: example.com/v1
kind: Shelf
metadata: {name: poems, namespace: library}
spec: {paused: true}
---
apiVersion: example.com/v1
kind: Shelf
metadata: {name: stories, namespace: library}
spec: {}
