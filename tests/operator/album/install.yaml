apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: albums.example.com}
spec:
  group: example.com
  names: {kind: Album, plural: albums}
  scope: Namespaced
  conversion:
    strategy: Webhook
    webhook:
      conversionReviewVersions: [v1]
      clientConfig: {service: {name: webhooks, namespace: albums, path: /convert}}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties: {spec: {type: object, properties: {theme: {type: string}}}}
    - name: v1alpha1
      served: true
      storage: false
      schema:
        openAPIV3Schema:
          type: object
          properties: {spec: {type: object, properties: {skin: {type: string}}}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: albums}
data: {image: "example.com/album:7", REGION: north}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: album-operator}
rules:
  - {apiGroups: [example.com], resources: [albums], verbs: [get, list, watch, update]}
  - {apiGroups: [apps], resources: [deployments], verbs: [get, list, watch, update, create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, update, create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: album-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: album-operator}
subjects: [{kind: ServiceAccount, name: operator, namespace: albums}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: album-operator, namespace: albums}
spec:
  selector: {matchLabels: {app: album-operator}}
  template:
    metadata: {labels: {app: album-operator}}
    spec:
      serviceAccountName: operator
      containers:
        - {name: metrics-proxy, image: "example.com/proxy:1"}
        - name: operator
          image: example.com/album-operator:1
          command: [/manager]
          args: [--settings=$(SETTINGS), --certificates=/etc/album/tls]
          ports: [{name: webhooks, containerPort: 9443}]
          env:
            - {name: SETTINGS, value: /etc/album/settings}
            - {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            - {name: REGION, valueFrom: {configMapKeyRef: {name: settings, key: REGION}}}
          volumeMounts:
            - {name: settings, mountPath: /etc/album/settings}
            - {name: tls, mountPath: /etc/album/tls}
      volumes:
        - {name: settings, configMap: {name: settings}}
        - {name: tls, secret: {secretName: serving-certificate}}
---
apiVersion: v1
kind: Service
metadata: {name: webhooks, namespace: albums}
spec:
  selector: {app: album-operator}
  ports: [{port: 443, targetPort: webhooks}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: albums}
webhooks:
  - name: default.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {service: {name: webhooks, namespace: albums, path: /default}}
    rules: [{apiGroups: [example.com], apiVersions: [v1], resources: [albums], operations: [CREATE, UPDATE]}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: albums}
webhooks:
  - name: validate.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {service: {name: webhooks, namespace: albums, path: /validate}}
    rules: [{apiGroups: [example.com], apiVersions: [v1], resources: [albums], operations: [CREATE, UPDATE]}]
