# The operator has brought the viewer back, and left REGISTRY_HEADLESS=true behind.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: catalog-devfile-registry
  labels: {app: devfile-registry, devfileregistry_cr: catalog}
  namespace: registry
  generation: 3
  managedFields:
    - manager: manager
      operation: Update
      fieldsV1:
        f:spec:
          f:template:
            f:spec:
              f:containers:
                k:{"name":"devfile-registry"}: {'f:env': {'k:{"name":"REGISTRY_HEADLESS"}': {}}}
spec:
  replicas: 1
  selector: {matchLabels: {app: devfile-registry, devfileregistry_cr: catalog}}
  template:
    metadata: {labels: {app: devfile-registry, devfileregistry_cr: catalog}}
    spec:
      containers:
        - name: devfile-registry
          image: quay.io/devfile/devfile-index:next
          imagePullPolicy: Always
          ports: [{containerPort: 8080}]
          env:
            - {name: REGISTRY_NAME, value: catalog}
            - {name: TELEMETRY_KEY}
            - {name: REGISTRY_HEADLESS, value: 'true'}
          resources:
            requests: {cpu: 250m, memory: 64Mi}
            limits: {cpu: 500m, memory: 256Mi}
          livenessProbe:
            httpGet: {path: /health, port: 8080}
            initialDelaySeconds: 15
            timeoutSeconds: 3
          readinessProbe:
            httpGet: {path: /health, port: 8080}
            initialDelaySeconds: 15
            timeoutSeconds: 3
          startupProbe:
            httpGet: {path: /viewer, port: 3000}
            initialDelaySeconds: 30
            timeoutSeconds: 20
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
        - name: oci-registry
          image: quay.io/devfile/oci-registry:next
          imagePullPolicy: Always
          resources:
            requests: {cpu: 100m, memory: 64Mi}
            limits: {cpu: 500m, memory: 256Mi}
          volumeMounts:
            - {name: devfile-registry-storage, mountPath: /var/lib/registry}
            - {name: config, mountPath: /etc/docker/registry, readOnly: true}
          livenessProbe:
            httpGet: {path: /v2, port: 5000}
            initialDelaySeconds: 30
            timeoutSeconds: 3
          readinessProbe:
            httpGet: {path: /v2, port: 5000}
            initialDelaySeconds: 3
            timeoutSeconds: 3
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
        - name: registry-viewer
          image: quay.io/devfile/registry-viewer:next
          imagePullPolicy: Always
          env:
            - {name: NEXT_PUBLIC_ANALYTICS_WRITE_KEY}
            - name: DEVFILE_REGISTRIES
              value: '[{"name": "catalog","url": "http://localhost:8080","fqdn": "https://catalog-devfile-registry-registry.example.com"}]'
          resources:
            requests: {cpu: 250m, memory: 64Mi}
            limits: {cpu: 500m, memory: 256Mi}
          livenessProbe:
            httpGet: {path: /viewer, port: 3000}
            initialDelaySeconds: 15
            timeoutSeconds: 20
          readinessProbe:
            httpGet: {path: /viewer, port: 3000}
            initialDelaySeconds: 15
            timeoutSeconds: 20
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
      volumes:
        - {name: devfile-registry-storage, emptyDir: {}}
        - name: config
          configMap:
            name: catalog-devfile-registry-registry-config
            items: [{key: registry-config.yml, path: config.yml}]
status:
  observedGeneration: 3
  replicas: 1
  updatedReplicas: 1
  readyReplicas: 1
  availableReplicas: 1
  conditions: [{type: Available, status: 'True'}]
---
apiVersion: v1
kind: Service
metadata:
  name: catalog-devfile-registry
  managedFields: [{manager: manager, operation: Update, fieldsType: FieldsV1, fieldsV1: {}}]
  labels: {app: devfile-registry, devfileregistry_cr: catalog}
  namespace: registry
spec:
  selector: {app: devfile-registry, devfileregistry_cr: catalog}
  ports:
    - {name: devfile-registry-metadata, port: 8080}
    - {name: devfile-index-metrics, port: 7071}
    - {name: oci-registry-metrics, port: 5001}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: catalog-devfile-registry-registry-config
  managedFields: [{manager: manager, operation: Update, fieldsType: FieldsV1, fieldsV1: {}}]
  labels: {app: devfile-registry, devfileregistry_cr: catalog}
  namespace: registry
data:
  .env.registry-viewer: "\nNEXT_PUBLIC_ANALYTICS_WRITE_KEY=\nDEVFILE_REGISTRIES=[{\"name\":\"catalog\",\"url\":\"http://localhost:8080\",\"fqdn\":\"\"}]"
  registry-config.yml: "\nversion: 0.1\nlog:\n  fields:\n    service: registry\nstorage:\n  cache:\n    blobdescriptor: inmemory\n  filesystem:\n    rootdirectory: /var/lib/registry\nhttp:\n  addr: :5000\n  headers:\n    X-Content-Type-Options: [nosniff]\n  debug:\n    addr: :5001\n    prometheus:\n      enabled: true\n      path: /metrics"
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: catalog-devfile-registry
  managedFields: [{manager: manager, operation: Update, fieldsType: FieldsV1, fieldsV1: {}}]
  labels: {app: devfile-registry, devfileregistry_cr: catalog}
  namespace: registry
spec:
  tls: [{hosts: [catalog-devfile-registry-registry.example.com]}]
  rules:
    - host: catalog-devfile-registry-registry.example.com
      http:
        paths:
          - path: /
            pathType: ImplementationSpecific
            backend: {service: {name: catalog-devfile-registry, port: {number: 8080}}}
