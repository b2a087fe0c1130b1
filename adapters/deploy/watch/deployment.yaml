apiVersion: apps/v1
kind: Deployment
metadata:
  name: specdrift-watch
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: specdrift-watch}
  template:
    metadata:
      labels: {app.kubernetes.io/name: specdrift-watch}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9464"}
    spec:
      serviceAccountName: specdrift-watch
      # The image has a numeric user. Naming none here lets OpenShift choose its own.
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: specdrift
          image: specdrift
          # Many people can read a pod's log, so it shows no values.
          args: [audit, --all-namespaces, --watch, --hide-values, --listen, ":9464"]
          ports:
            - {name: metrics, containerPort: 9464}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
          # /metrics answers once every resource has a verdict.
          readinessProbe:
            httpGet: {path: /metrics, port: metrics}
          resources:
            requests: {cpu: 50m, memory: 64Mi}
            limits: {memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata:
  name: specdrift-watch
  labels: {app.kubernetes.io/name: specdrift-watch}
spec:
  selector: {app.kubernetes.io/name: specdrift-watch}
  ports:
    - {name: metrics, port: 9464, targetPort: metrics}
