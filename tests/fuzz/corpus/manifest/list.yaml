apiVersion: apps/v1
items:
- metadata:
    name: a
  spec:
    replicas: 2
kind: DeploymentList
