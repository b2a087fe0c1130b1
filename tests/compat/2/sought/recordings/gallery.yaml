specdrift: 2
resource:
  apiVersion: example.com/v1
  kind: Gallery
  namespace: default
  name: holiday
operator:
  program: python3
fingerprints:
- 0c66426ae0dc76d5
sandbox:
  hadEnvironment: false
  managers:
  - gallery-operator
  inputs:
  - apiVersion: v1
    kind: Secret
    namespace: ""
    name: login
  sought:
  - apiVersion: v1
    kind: ConfigMap
    namespace: default
    name: limits
    found: []
  placeholderFor: the key sslmode of the Secret login
  statusFields: []
  lackedKind: monitors in gone.example/v1
  waitedFor: kind
objects:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: holiday-found
    namespace: default
  data:
    size: big
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: holiday
    namespace: default
  spec:
    replicas: 1
    selector:
      matchLabels:
        a: b
    template:
      metadata:
        labels:
          a: b
      spec:
        containers:
        - name: a
          image: a
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: Always
        restartPolicy: Always
        terminationGracePeriodSeconds: 30
        dnsPolicy: ClusterFirst
        securityContext: {}
        schedulerName: default-scheduler
    strategy:
      type: RollingUpdate
      rollingUpdate:
        maxUnavailable: 25%
        maxSurge: 25%
    revisionHistoryLimit: 10
    progressDeadlineSeconds: 600
end: true
