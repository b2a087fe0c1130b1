apiVersion: example.com/v1
kind: Gallery
metadata:
  name: holiday
  namespace: default
spec:
  login: login
  size: big
---
apiVersion: v1
kind: Secret
metadata:
  name: login
  namespace: default
stringData:
  sslmode: require
---
apiVersion: v1
data:
  size: big
kind: ConfigMap
metadata:
  name: holiday-found
  namespace: default
  ownerReferences:
  - apiVersion: example.com/v1
    kind: Gallery
    name: holiday
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: holiday
  namespace: default
  ownerReferences:
  - apiVersion: example.com/v1
    kind: Gallery
    name: holiday
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - image: a
        name: a
