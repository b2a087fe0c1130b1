# The spec checks the Deployment, Service, ConfigMap, claim and Ingress. From the live objects it detects
# whether the operator is v0.1.0, v0.1.1 to v0.2.0, or v0.3.0 or later. If the operator's own Deployment names
# another release, that one is not verified. The spec masks the two telemetry keys as secrets. A restart loses
# no data even without a claim, since the index pushes its stacks again at every start.
#
# The operator's faults:
# - The operator leaves `REGISTRY_HEADLESS=true` behind when `headless` turns false or is removed. Up to
#   v0.3.0 it ignores any change of `headless`.
# - It does not update images, pull policies, the pod's security context, the claim's size, labels or the
#   viewer's key in the ConfigMap. While the live index image differs from the resource's, it does not update
#   the telemetry settings either.
# - After a change of name or an upgrade to v0.3.0, it leaves the old objects running.
# - Switching storage off can crash it: if its cache still shows the claim that it has just deleted, the log
#   call for that error panics.
# - It ignores `memoryLimit`, `ingressClass` and `hostnameOverride`.
#
# A resource with an unknown pull policy is blocked. One with no domain gets a Route on OpenShift (read in its
# source, not run), and since v0.3.0 nothing at all elsewhere. So it is blocked only if it has the condition
# `NoDeployDevfileRegistry`, or still has an Ingress and no Route. The operator never removes that condition,
# so it does not count once the resource has a domain.

specdrift: 1
name: devfile
description: Devfile registry operator (devfile/registry-operator)
verified: [v0.1.0, v0.2.0, 383dd6b, 371776a]
trustOperator: true
resource:
  group: registry.devfile.io
  kind: DevfileRegistry
  plural: devfileregistries
  versions: [v1alpha1]
managers: [manager]
readyCondition: UpdateDevfileRegistry
# The operator never takes this condition back.
errorConditions:
  - {type: NoDeployDevfileRegistry, status: Unknown, if: domain == null}

# Its default images are built in. A proxy runs before it in the pod.
operator:
  labels: {app.kubernetes.io/name: devfileregistry-operator}
  image: 'registry-operator([:@]|$)'

# No object shows a version. A release whose condition is false derives the same objects as its
# neighbour, and is reported under that one's name.
version: operator.version
releases:
  - {name: main, versions: [v0.3.0], evidence: run, if: "false"}
  # It renamed the objects and their app label, and left the old ones in place.
  - name: v0.3.0
    evidence: read
    if: >-
      first(spec.nameOverride, spec.fullnameOverride) != null
      || owned.exists(o, o.metadata.labels.app == 'devfile-registry')
      || owned.exists(o, o.kind == 'Ingress' && o.spec.rules[0].host == host)
      || !owned.exists(o, o.metadata.labels.app == 'devfileregistry')
  - name: v0.2.0
    versions: [v0.2.0, v0.1.3, v0.1.2, v0.1.1]
    evidence: run
    if: >-
      !owned.exists(o, o.spec.template.spec.volumes.exists(v, v.name == 'viewer-env-file'))
      && !(status.url != null && status.conditions == null)
  - {name: v0.1.3, evidence: read, if: "false"}
  - {name: v0.1.2, evidence: read, if: "false"}
  - {name: v0.1.1, evidence: read, if: "false"}
  - {name: v0.1.0, evidence: run, if: "true"}

refuse:
  - if: domain == null && !early && outsideOpenShift
    reason: outside OpenShift, the operator deploys nothing without spec.k8s.ingressDomain
  - if: isBadPolicy(spec.devfileIndex) || isBadPolicy(spec.ociRegistry) || (viewer && isBadPolicy(spec.registryViewer))
    reason: the server refuses an imagePullPolicy other than Always, IfNotPresent or Never

sensitive: [spec.telemetry.key, spec.telemetry.registryViewerWriteKey]

ignored:
  - path: spec.devfileIndex.memoryLimit
    intended: [{kind: Deployment, path: "spec.template.spec.containers[devfile-registry].resources.limits.memory"}]
  - path: spec.ociRegistry.memoryLimit
    intended: [{kind: Deployment, path: "spec.template.spec.containers[oci-registry].resources.limits.memory"}]
  - path: spec.registryViewer.memoryLimit
    intended: [{kind: Deployment, path: "spec.template.spec.containers[registry-viewer].resources.limits.memory"}]
  - spec.k8s.ingressClass
  - path: spec.hostnameOverride
    intended: [{kind: Ingress, path: spec.rules}, {kind: Ingress, path: spec.tls}]

exhaustive: [Deployment, Service, ConfigMap, PersistentVolumeClaim, Ingress, Route]

let:
  early: "!since('v0.3.0')"
  cut(text, length): trimDash(text.substring(0, length))
  trimDash(text): "text.endsWith('-') ? text.substring(0, size(text) - 1) : text"
  app: "early ? 'devfileregistry' : cut(first(spec.nameOverride, 'devfile-registry'), 63)"
  usualName: "metadata.name.contains(app) ? metadata.name : metadata.name + '-' + app"
  name: "early ? metadata.name : cut(first(spec.fullnameOverride, usualName), 63)"
  configName: "(!early && size(name) > 48 ? cut(name, size(name) - 15) : name) + '-registry-config'"
  domain: first(spec.k8s.ingressDomain)
  host: "(early ? name : name + '-' + metadata.namespace) + '.' + domain"
  # On OpenShift, a resource without a domain gets a Route. Elsewhere the operator leaves
  # in place the Ingress of an earlier domain.
  hasRoute: owned.exists(o, o.kind == 'Route')
  outsideOpenShift: "!hasRoute && owned.exists(o, o.kind == 'Ingress')"
  routed: domain == null && (hasRoute || !early)
  tls: first(spec.tls.enabled, true)
  isBadPolicy(container): "!(first(container.imagePullPolicy, 'Always') in ['Always', 'IfNotPresent', 'Never'])"
  viewer: "!spec.headless"
  viewerFile: viewer && release == 'v0.1.0'
  # The operator writes an empty address first, and fills it in once the registry answers.
  url: first(status.url, unknown('the operator has not set status.url', ''))
  viewerUrl: "release == 'v0.1.0' ? '' : url"

fragments:
  labels: {app: "${app}", devfileregistry_cr: "${metadata.name}"}
  probe(path, port, delay, timeout):
    httpGet: {path: "${path}", port: "${port}"}
    initialDelaySeconds: ${delay}
    timeoutSeconds: ${timeout}
  resources(cpu):
    requests: {cpu: "${cpu}", memory: 64Mi}
    limits: {cpu: 500m, memory: 256Mi}
  restricted:
    runAsNonRoot: true
    allowPrivilegeEscalation: false
    capabilities: {drop: [ALL]}
    seccompProfile: {type: RuntimeDefault}

objects:
  # An emptyDir loses nothing here, since the index pushes its stacks to the OCI registry at every start.
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: "${name}", labels: "${labels}"}
    spec:
      replicas: 1
      selector: {matchLabels: "${labels}"}
      template:
        metadata: {labels: "${labels}"}
        spec:
          containers:
            - name: devfile-registry
              image: ${first(spec.devfileIndex.image, spec.devfileIndexImage, 'quay.io/devfile/devfile-index:next')}
              imagePullPolicy: ${first(spec.devfileIndex.imagePullPolicy, 'Always')}
              ports: [{containerPort: 8080}]
              env:
                - {name: REGISTRY_NAME, value: "${spec.telemetry.registryName}"}
                - {name: TELEMETRY_KEY, value: "${spec.telemetry.key}"}
                - {$if: spec.headless, name: REGISTRY_HEADLESS, value: "true"}
              resources: ${resources('250m')}
              livenessProbe: ${probe('/health', 8080, 15, 3)}
              readinessProbe: ${probe('/health', 8080, 15, 3)}
              startupProbe: {$if: viewer, $then: "${probe('/viewer', 3000, 30, 20)}"}
              securityContext: ${restricted}
            - name: oci-registry
              image: ${first(spec.ociRegistry.image, spec.ociRegistryImage, 'quay.io/devfile/oci-registry:next')}
              imagePullPolicy: ${first(spec.ociRegistry.imagePullPolicy, 'Always')}
              resources: ${resources('100m')}
              volumeMounts:
                - {name: devfile-registry-storage, mountPath: /var/lib/registry}
                - {name: config, mountPath: /etc/docker/registry, readOnly: true}
              livenessProbe: ${probe('/v2', 5000, 30, 3)}
              readinessProbe: ${probe('/v2', 5000, 3, 3)}
              securityContext: ${restricted}
            - $if: viewer
              name: registry-viewer
              image: ${first(spec.registryViewer.image, spec.registryViewerImage, 'quay.io/devfile/registry-viewer:next')}
              imagePullPolicy: ${first(spec.registryViewer.imagePullPolicy, 'Always')}
              env:
                - name: NEXT_PUBLIC_ANALYTICS_WRITE_KEY
                  value: ${spec.telemetry.registryViewerWriteKey}
                - name: DEVFILE_REGISTRIES
                  value:
                    $json: '[{"name": "${metadata.name}","url": "http://localhost:8080","fqdn": "${viewerUrl}"}]'
              resources: ${resources('250m')}
              volumeMounts:
                - $if: viewerFile
                  name: viewer-env-file
                  mountPath: /app/.env.production
                  subPath: .env.production
                  readOnly: true
              livenessProbe: ${probe('/viewer', 3000, 15, 20)}
              readinessProbe: ${probe('/viewer', 3000, 15, 20)}
              securityContext: ${restricted}
          volumes:
            - $if: spec.storage.enabled
              $then: {name: devfile-registry-storage, persistentVolumeClaim: {claimName: "${name}"}}
              $else: {name: devfile-registry-storage, emptyDir: {}}
            - name: config
              configMap:
                name: ${configName}
                items: [{key: registry-config.yml, path: config.yml}]
            - $if: viewerFile
              name: viewer-env-file
              configMap:
                name: ${configName}
                items: [{key: .env.registry-viewer, path: .env.production}]
          securityContext:
            $if: spec.storage.enabled
            runAsNonRoot: true
            runAsUser: 1001
            runAsGroup: 2001
            fsGroup: 3001

  - apiVersion: v1
    kind: Service
    metadata: {name: "${name}", labels: "${labels}"}
    spec:
      selector: ${labels}
      ports:
        - {name: devfile-registry-metadata, port: 8080}
        - {name: devfile-index-metrics, port: 7071}
        - {name: oci-registry-metrics, port: 5001}

  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: "${configName}", labels: "${labels}"}
    data:
      # The address is whatever status.url was when the ConfigMap was written.
      .env.registry-viewer: |-

        NEXT_PUBLIC_ANALYTICS_WRITE_KEY=${spec.telemetry.registryViewerWriteKey}
        DEVFILE_REGISTRIES=[{"name":"${metadata.name}","url":"http://localhost:8080","fqdn":"${any(release == 'v0.1.0' ? status.url : '')}"}]
      registry-config.yml: |-

        version: 0.1
        log:
          fields:
            service: registry
        storage:
          cache:
            blobdescriptor: inmemory
          filesystem:
            rootdirectory: /var/lib/registry
        http:
          addr: :5000
          headers:
            X-Content-Type-Options: [nosniff]
          debug:
            addr: :5001
            prometheus:
              enabled: true
              path: /metrics

  - $if: spec.storage.enabled
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: "${name}", labels: "${labels}"}
    spec:
      accessModes: [ReadWriteOnce]
      resources:
        requests:
          storage: ${first(spec.storage.registryVolumeSize, '1Gi')}

  - $if: domain != null
    apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata: {name: "${name}", labels: "${labels}"}
    spec:
      tls:
        - {$if: tls, hosts: ["${host}"], secretName: "${spec.tls.secretName}"}
      rules:
        - host: ${host}
          http:
            paths:
              - path: /
                pathType: ImplementationSpecific
                backend: {service: {name: "${name}", port: {number: 8080}}}

  - $if: routed
    apiVersion: route.openshift.io/v1
    kind: Route
    metadata: {name: "${name}", labels: "${labels}"}
    spec:
      path: /
      to: {kind: Service, name: "${name}"}
      port: {targetPort: devfile-registry-metadata}
      tls: {$if: tls, termination: edge, insecureEdgeTerminationPolicy: Redirect}
