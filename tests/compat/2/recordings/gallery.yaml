specdrift: 2
resource:
  apiVersion: example.com/v1
  kind: Gallery
  namespace: photos
  name: holiday
operator:
  program: python3
  deployment:
    apiVersion: apps/v1
    kind: Deployment
    namespace: operators
    name: gallery-operator
  images:
  - example.com/gallery-operator:1
  variables: 810da2e1a5619629
fingerprints:
- 025b116097fb268c
sandbox:
  hadEnvironment: true
  managers:
  - gallery-operator
  statusFields: []
objects:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: holiday-settings
    namespace: photos
  data:
    gallery.ini: |-
      address = holiday.photos.svc
      session_key = ((unchecked: it differs from run to run))
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: holiday
    namespace: photos
  spec:
    replicas: 2
    selector:
      matchLabels:
        app: holiday
    template:
      metadata:
        labels:
          app: holiday
        annotations:
          example.com/settings-checksum: '((unchecked: it records history))'
      spec:
        containers:
        - name: gallery
          image: example.com/gallery:0.9
          env:
          - name: LOG_LEVEL
            value: info
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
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
- apiVersion: v1
  kind: Secret
  metadata:
    name: holiday-session
    namespace: photos
  data:
    key: '((unchecked: it is secret))'
  type: Opaque
- apiVersion: v1
  kind: Service
  metadata:
    name: holiday
    namespace: photos
  spec:
    ports:
    - protocol: TCP
      port: 80
      targetPort: 80
    selector:
      app: holiday
    type: ClusterIP
    sessionAffinity: None
    internalTrafficPolicy: Cluster
end: true
