# The live objects for the folder `recordings`, with the Deployment of their operator.
apiVersion: example.com/v1
kind: Gallery
metadata: {name: holiday, namespace: photos}
spec: {replicas: 2}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: gallery-operator, namespace: operators}
spec:
  template:
    spec:
      containers:
        - name: manager
          image: example.com/gallery-operator:1
          env: [{name: DEFAULT_IMAGE, value: "example.com/gallery:2"}]
---
apiVersion: v1
kind: Service
metadata: {name: holiday, namespace: photos}
spec:
  ports: [{port: 8080, targetPort: 80}]
  selector: {app: holiday}
