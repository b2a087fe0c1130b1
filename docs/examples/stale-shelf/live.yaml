# The Shelf has been made headless, and the operator has left the viewer running.
apiVersion: apps/v1
kind: Deployment
metadata: {name: books, namespace: library}
spec:
  template:
    spec:
      containers:
        - name: server
          image: example.com/shelf:1
          env: [{name: TITLE, value: Our books}]
        - name: viewer
          image: example.com/viewer:1
