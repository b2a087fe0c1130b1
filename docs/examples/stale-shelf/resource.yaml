apiVersion: example.com/v1
kind: Shelf
metadata: {name: books, namespace: library}
spec: {headless: true, title: Our books}
