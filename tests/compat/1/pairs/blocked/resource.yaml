{apiVersion: example.com/v1beta1, kind: Shelf, metadata: {name: untitled, namespace: library}}
