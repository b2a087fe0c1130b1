specdrift: 1
name: openshift-image-registry
description: OpenShift image registry operator (openshift/cluster-image-registry-operator)
verified: [ed0afa7, 1e3caa4, b04c7c1, 02bb5c2]
trustOperator: true
resource:
  group: imageregistry.operator.openshift.io
  kind: Config
  plural: configs
  versions: [v1]
  objectsIn: openshift-image-registry
managers: [cluster-image-registry-operator]
readyCondition: Available

version: deployment.metadata.annotations['release.openshift.io/version']
releases:
  - {name: "4.23", evidence: run}
  - {name: "4.22", evidence: read}
  - {name: "4.21", evidence: read}
  - {name: "4.20", evidence: run}
  - {name: "4.19", evidence: read}
  - {name: "4.18", evidence: run}
  - {name: "4.17", evidence: read}
  - {name: "4.16", evidence: run}

params:
  image: The operator's IMAGE
  version: The operator's RELEASE_VERSION

inputs:
  home: {apiVersion: v1, kind: Namespace, name: openshift-image-registry, clusterScoped: true}
  clusterProxy: {apiVersion: config.openshift.io/v1, kind: Proxy, name: cluster, clusterScoped: true}
  nodes: {apiVersion: v1, kind: Node, clusterScoped: true, metadataOnly: true}
  deployment: {apiVersion: apps/v1, kind: Deployment, name: image-registry}
  claim: {apiVersion: v1, kind: PersistentVolumeClaim, name: "${claimName}"}

skip:
  - {if: spec.managementState == 'Unmanaged', reason: spec.managementState is Unmanaged}
  - if: spec.managementState == 'Force' || (spec.managementState == null && !fromGit)
    reason: the operator acts only when spec.managementState is Managed or Removed
  - {if: metadata.name != 'cluster', reason: the operator acts only on the resource named cluster}

refuse:
  - if: deployed && driver == null
    reason: no storage is configured
  - if: size(([storage.emptyDir, storage.pvc] + clouds).filter(s, s != null)) > 1
    reason: more than one kind of storage is configured
  - if: deployed && (first(spec.replicas, 0) < 0 || isNegative(spec.requests.read) || isNegative(spec.requests.write))
    reason: replicas and request limits cannot be negative
  - if: deployed && size(routeNames.distinct()) < size(routeNames)
    reason: two routes have one name, or one is named default-route
  - if: deployed && has(spec.replicas) && replicas == 0 && rolling
    reason: the server refuses zero replicas with RollingUpdate; set rolloutStrategy to Recreate
  - if: deployed && !('ReadWriteMany' in claimModes) && (replicas > 1 || rolling)
    reason: a claim that is not ReadWriteMany allows one replica, with the strategy Recreate

sensitive: [spec.httpSecret]

ignored:
  - path: spec.operatorLogLevel
    if: first(spec.operatorLogLevel, 'Normal') != 'Normal'
    reason: it sets only the operator's own logging
  - {path: spec.logging, if: "debugging && first(spec.logging, 0) != 0", reason: logLevel wins}
  - path: spec.requests.read.maxWaitInQueue
    if: waitsInVain(spec.requests.read)
    reason: it needs maxRunning or maxInQueue
  - path: spec.requests.write.maxWaitInQueue
    if: waitsInVain(spec.requests.write)
    reason: it needs maxRunning or maxInQueue

unchecked: [spec.storage.s3, spec.storage.gcs, spec.storage.azure, spec.storage.swift, spec.storage.ibmcos, spec.storage.oss]

# The objects have no owner references. The other kinds have fixed names.
owns: "!(live.kind in ['Route', 'PersistentVolumeClaim']) || isOperators(live)"
exhaustive: [Route, PersistentVolumeClaim]

let:
  isOperators(object): object.metadata.annotations['imageregistry.openshift.io'] == 'true'
  deployed: spec.managementState != 'Removed'
  # The operator fills in a resource, and erases its empty values. One from git is not yet so.
  fromGit: metadata.uid == null
  rewritten: unknown('the operator rewrites this field of a new resource')
  unlessErased(value): "fromGit && value in [[], {}] ? rewritten : value"
  replicas: first(spec.replicas, unknown('spec.replicas is not given'))
  routeNames: "['default-route'] + spec.routes.map(r, r.name)"
  rolling: first(spec.rolloutStrategy, 'RollingUpdate') == 'RollingUpdate'

  storage: spec.storage
  clouds: "[storage.s3, storage.gcs, storage.azure, storage.swift, storage.ibmcos, storage.oss].filter(s, s != null)"
  cloud: clouds[0]
  driver: >-
    storage.emptyDir != null || storage.pvc != null ? 'filesystem'
    : storage.s3 != null || storage.ibmcos != null ? 's3'
    : storage.gcs != null ? 'gcs'
    : storage.azure != null ? 'azure'
    : storage.swift != null ? 'swift'
    : storage.oss != null ? 'oss'
    : null
  local: driver == 'filesystem'
  claimName: "storage.pvc == null ? null : first(storage.pvc.claim, 'image-registry-storage')"
  claimModes: first(claim.spec.accessModes, ['ReadWriteMany'])
  restOfCloud: unknown('of cloud storage, only the driver, the bucket and the region are checked')
  # The operator fills in an empty value, and quotes one that YAML would not read as text.
  plain(text): >-
    text.matches('^[-+._:0-9a-fox]*$')
    || text in ['true', 'false', 'yes', 'no', 'on', 'off', 'null']
    ? unknown('the operator fills in or quotes this value') : text

  debugging: spec.logLevel in ['Debug', 'Trace', 'TraceAll']
  logging: first(spec.logging, 0)
  logLevel: "debugging ? 'debug' : logging == 1 ? 'warn' : logging in [0, 2, 3] ? 'info' : 'debug'"
  isLimited(limits): first(limits.maxRunning, 0) != 0 || first(limits.maxInQueue, 0) != 0
  isNegative(limits): first(limits.maxRunning, 0) < 0 || first(limits.maxInQueue, 0) < 0
  waitsInVain(limits): "!isLimited(limits) && goDuration(limits.maxWaitInQueue) != '0s'"
  serving: "fromGit && spec.observedConfig == null ? rewritten : spec.observedConfig.servingInfo"
  overrides: spec.unsupportedConfigOverrides.deployment
  groupRange: home.metadata.annotations['openshift.io/sa.scc.supplemental-groups']
  zoned: nodes.exists(node, 'topology.kubernetes.io/zone' in node.metadata.labels)

  running: live.spec.template.spec
  # The registry does not start with the variables of two drivers.
  ofOtherDrivers: >-
    running.containers.filter(c, c.name == 'registry')[0].env.filter(e, ['s3', 'gcs', 'azure', 'swift', 'oss']
    .exists(d, d != driver && e.name.startsWith('REGISTRY_STORAGE_' + d.upperAscii() + '_')))

fragments:
  labels: {docker-registry: default}
  checksum: {imageregistry.operator.openshift.io/checksum: "${any()}"}
  # What came with 4.23. A build that calls itself 4.22 may have it already.
  newest(value): {$if: since('4.22'), $then: "${since('4.23') ? value : any()}"}
  ifSet(name, value): {$if: first(value) != null, name: "${name}", value: "${value}"}
  limitEnv(kind, limits):
    - $if: isLimited(limits)
      $then:
        - {name: "REGISTRY_OPENSHIFT_REQUESTS_${kind}_MAXRUNNING", value: "${first(limits.maxRunning, 0)}"}
        - {name: "REGISTRY_OPENSHIFT_REQUESTS_${kind}_MAXINQUEUE", value: "${first(limits.maxInQueue, 0)}"}
        - {name: "REGISTRY_OPENSHIFT_REQUESTS_${kind}_MAXWAITINQUEUE", value: "${goDuration(limits.maxWaitInQueue)}"}
  storageEnv:
    - {name: REGISTRY_STORAGE, value: "${driver}"}
    - {$if: local, name: REGISTRY_STORAGE_FILESYSTEM_ROOTDIRECTORY, value: /registry}
    - $if: driver == 's3'
      $then:
        - {name: REGISTRY_STORAGE_S3_BUCKET, value: "${plain(cloud.bucket)}"}
        - {name: REGISTRY_STORAGE_S3_REGION, value: "${plain(first(storage.s3.region, storage.ibmcos.location))}"}
    - {$if: driver == 'gcs', name: REGISTRY_STORAGE_GCS_BUCKET, value: "${plain(cloud.bucket)}"}
    - $if: driver == 'azure'
      $then:
        - {name: REGISTRY_STORAGE_AZURE_CONTAINER, value: "${plain(cloud.container)}"}
        - {name: REGISTRY_STORAGE_AZURE_ACCOUNTNAME, value: "${plain(cloud.accountName)}"}
    - {$if: driver == 'swift', name: REGISTRY_STORAGE_SWIFT_CONTAINER, value: "${plain(cloud.container)}"}
    - $if: driver == 'swift' && first(cloud.regionName) != null
      $then: {name: REGISTRY_STORAGE_SWIFT_REGION, value: "${plain(cloud.regionName)}"}
      $else: {$if: driver == 'swift', name: REGISTRY_STORAGE_SWIFT_REGION, value: "${restOfCloud}"}
    - {$each: ofOtherDrivers, $as: stale, $then: {$if: "false", name: "${stale.name}"}}
    - {$if: "!local", $then: "${restOfCloud}"}
  probe(delay):
    httpGet: {path: /healthz, port: 5000, scheme: HTTPS}
    initialDelaySeconds: ${delay}
    timeoutSeconds: 5
  apart:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - topologyKey: kubernetes.io/hostname
          namespaces: [openshift-image-registry]
          labelSelector: {matchLabels: "${labels}"}
  spreadOver(key):
    topologyKey: ${key}
    maxSkew: 1
    whenUnsatisfiable: DoNotSchedule
    labelSelector: {matchLabels: "${labels}"}
    matchLabelKeys: ${newest(['pod-template-hash'])}
    nodeAffinityPolicy: ${newest('Honor')}
    nodeTaintsPolicy: ${newest('Honor')}
  usualSpread:
    - $if: unlessErased(spec.nodeSelector) == null
      $then:
        - ${spreadOver('kubernetes.io/hostname')}
        - ${spreadOver('node-role.kubernetes.io/worker')}
        - {$if: zoned, $then: "${spreadOver('topology.kubernetes.io/zone')}"}
  routeAnnotations: {$base: "${checksum}", imageregistry.openshift.io: "true"}
  inNamespace(label, value): {namespaceSelector: {matchLabels: {"${label}": "${value}"}}}

objects:
  - $if: deployed
    apiVersion: apps/v1
    kind: Deployment
    # A change of driver leaves the images behind, too.
    $restartLosesData: >-
      running.volumes.exists(v, v.name == 'registry-storage' && v.emptyDir != null)
      || running.containers.exists(c, c.env.exists(e, e.name == 'REGISTRY_STORAGE' && e.value != driver))
    metadata:
      name: image-registry
      labels: ${labels}
      annotations:
        $base: ${checksum}
        operator.openshift.io/spec-hash: ${any()}
        release.openshift.io/version: ${params.version}
        $overlay: ${overrides.annotations}
    spec:
      replicas: ${replicas}
      progressDeadlineSeconds: "${since('4.22') ? 120 : 60}"
      selector: {matchLabels: "${labels}"}
      strategy:
        type: ${first(spec.rolloutStrategy, 'RollingUpdate')}
        rollingUpdate:
          $if: rolling
          maxUnavailable: "${replicas == 2 ? 1 : replicas - 1}"
          maxSurge: "${replicas == 2 ? 1 : '25%'}"
      template:
        metadata:
          labels: ${labels}
          annotations:
            imageregistry.operator.openshift.io/dependencies-checksum: ${any()}
            openshift.io/required-scc: restricted-v2
            target.workload.openshift.io/management: {$json: '{"effect": "PreferredDuringScheduling"}'}
            $overlay: ${overrides.annotations}
        spec:
          serviceAccountName: registry
          priorityClassName: system-cluster-critical
          runtimeClassName: ${overrides.runtimeClassName}
          terminationGracePeriodSeconds: 55
          nodeSelector: {kubernetes.io/os: linux, $overlay: "${spec.nodeSelector}"}
          tolerations: ${spec.tolerations}
          affinity: "${first(spec.affinity, replicas == 2 ? apart : null)}"
          topologySpreadConstraints: ${first(unlessErased(spec.topologySpreadConstraints), usualSpread)}
          securityContext:
            fsGroup: "${groupRange == null ? unknown('the namespace has no range of groups') : int(groupRange.split('/')[0])}"
            fsGroupChangePolicy: OnRootMismatch
          containers:
            - name: registry
              image: ${params.image}
              imagePullPolicy: ${any()}
              command:
                - /bin/sh
                - -c
                - >-
                  mkdir -p /etc/pki/ca-trust/extracted/edk2 /etc/pki/ca-trust/extracted/java
                  /etc/pki/ca-trust/extracted/openssl /etc/pki/ca-trust/extracted/pem
                  && update-ca-trust extract --output /etc/pki/ca-trust/extracted/
                  && exec /usr/bin/dockerregistry
              ports: [{containerPort: 5000}]
              env:
                - $each: storageEnv
                - {name: REGISTRY_HTTP_ADDR, value: ":5000"}
                - {name: REGISTRY_HTTP_NET, value: tcp}
                - name: REGISTRY_HTTP_SECRET
                  value: ${first(spec.httpSecret, unknown('the operator has not yet generated spec.httpSecret'))}
                - {name: REGISTRY_LOG_LEVEL, value: "${logLevel}"}
                - {name: REGISTRY_OPENSHIFT_QUOTA_ENABLED, value: "true"}
                - {name: REGISTRY_STORAGE_CACHE_BLOBDESCRIPTOR, value: inmemory}
                - {name: REGISTRY_STORAGE_DELETE_ENABLED, value: "true"}
                - {name: REGISTRY_HEALTH_STORAGEDRIVER_ENABLED, value: "true"}
                - {name: REGISTRY_HEALTH_STORAGEDRIVER_INTERVAL, value: 10s}
                - {name: REGISTRY_HEALTH_STORAGEDRIVER_THRESHOLD, value: "1"}
                - {name: REGISTRY_OPENSHIFT_METRICS_ENABLED, value: "true"}
                - {name: REGISTRY_OPENSHIFT_SERVER_ADDR, value: "image-registry.openshift-image-registry.svc:5000"}
                - {$if: spec.readOnly, name: REGISTRY_STORAGE_MAINTENANCE_READONLY, value: "{enabled: true}"}
                - {$if: spec.disableRedirect, name: REGISTRY_STORAGE_REDIRECT_DISABLE, value: "true"}
                - ${ifSet('HTTP_PROXY', first(spec.proxy.http, clusterProxy.status.httpProxy))}
                - ${ifSet('HTTPS_PROXY', first(spec.proxy.https, clusterProxy.status.httpsProxy))}
                - ${ifSet('NO_PROXY', first(spec.proxy.noProxy, clusterProxy.status.noProxy))}
                - $each: limitEnv('READ', spec.requests.read)
                - $each: limitEnv('WRITE', spec.requests.write)
                - {name: REGISTRY_HTTP_TLS_CERTIFICATE, value: /etc/secrets/tls.crt}
                - {name: REGISTRY_HTTP_TLS_KEY, value: /etc/secrets/tls.key}
                # Only the releases that set these, from 4.22 on, fill in observedConfig.
                - ${ifSet('REGISTRY_HTTP_TLS_MINVERSION', serving.minTLSVersion)}
                - ${ifSet('OPENSHIFT_REGISTRY_HTTP_TLS_CIPHERSUITES', serving.cipherSuites.join(','))}
              resources: "${first(spec.resources, {'requests': {'cpu': '100m', 'memory': '256Mi'}})}"
              volumeMounts:
                - {$if: local, $then: {name: registry-storage, mountPath: /registry}, $else: "${restOfCloud}"}
                - {name: registry-tls, mountPath: /etc/secrets}
                - {name: ca-trust-extracted, mountPath: /etc/pki/ca-trust/extracted}
                - {name: registry-certificates, mountPath: /etc/pki/ca-trust/source/anchors}
                - {name: trusted-ca, mountPath: /usr/share/pki/ca-trust-source}
                - {name: installation-pull-secrets, mountPath: /var/lib/kubelet/}
                - {name: bound-sa-token, mountPath: /var/run/secrets/openshift/serviceaccount, readOnly: true}
              livenessProbe: ${probe(5)}
              readinessProbe: ${probe(15)}
              lifecycle: {preStop: {exec: {command: [sleep, "25"]}}}
              terminationMessagePolicy: FallbackToLogsOnError
              securityContext: {$if: since('4.20'), readOnlyRootFilesystem: true}
          volumes:
            - $if: local
              $then:
                name: registry-storage
                emptyDir: {$if: claimName == null, $then: {}}
                persistentVolumeClaim: {$if: claimName != null, claimName: "${claimName}"}
              $else: ${restOfCloud}
            - {name: registry-tls, projected: {sources: [{secret: {name: image-registry-tls}}]}}
            - {name: ca-trust-extracted, emptyDir: {}}
            - {name: registry-certificates, configMap: {name: image-registry-certificates}}
            - name: trusted-ca
              configMap:
                name: trusted-ca
                optional: true
                items: [{key: ca-bundle.crt, path: anchors/ca-bundle.crt}]
            - name: installation-pull-secrets
              secret:
                secretName: installation-pull-secrets
                optional: true
                items: [{key: .dockerconfigjson, path: config.json}]
            - name: bound-sa-token
              projected: {sources: [{serviceAccountToken: {audience: openshift, path: token}}]}

  - $if: deployed
    apiVersion: v1
    kind: Service
    metadata:
      name: image-registry
      labels: ${labels}
      annotations:
        $base: ${checksum}
        service.alpha.openshift.io/serving-cert-secret-name: image-registry-tls
    spec:
      selector: ${labels}
      ports: [{name: 5000-tcp, port: 5000}]

  - $if: deployed
    apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: image-registry, annotations: "${checksum}"}
    spec:
      minAvailable: "${replicas > 1 ? 1 : 0}"
      selector: {matchLabels: "${labels}"}
      unhealthyPodEvictionPolicy: ${newest('AlwaysAllow')}

  - $if: deployed && since('4.22')
    apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata: {name: image-registry-networkpolicy}
    spec:
      podSelector: {matchLabels: "${labels}"}
      policyTypes: [Ingress, Egress]
      ingress:
        - {ports: [{port: 5000}], from: ["${inNamespace('kubernetes.io/metadata.name', 'openshift-monitoring')}"]}
        - {ports: [{port: 5000}], from: ["${inNamespace('policy-group.network.openshift.io/ingress', '')}"]}
        # Only some builds of 4.22 have this rule.
        - $if: "!since('4.23') && live.spec.ingress.exists(rule, rule.from == [{'namespaceSelector': {}}])"
          ports: [{port: 5000}]
          from: [{namespaceSelector: {}}]
        - {ports: [{port: 5000}]}
      egress:
        - {}
        - ports: [{port: 8443}]
          to:
            - $base: ${inNamespace('kubernetes.io/metadata.name', 'openshift-kube-apiserver')}
              podSelector: {matchLabels: {app: openshift-kube-apiserver}}
        - ports: [{port: 5353}, {port: 5353, protocol: UDP}]
          to: ["${inNamespace('kubernetes.io/metadata.name', 'openshift-dns')}"]
        - ports: [{port: 443}]
          to: [{ipBlock: {cidr: 0.0.0.0/0, except: [10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16]}}]

  - $if: deployed && spec.defaultRoute
    apiVersion: route.openshift.io/v1
    kind: Route
    metadata: {name: default-route, annotations: "${routeAnnotations}"}
    spec:
      to: {kind: Service, name: image-registry}
      tls: {termination: reencrypt}

  - $each: spec.routes
    $as: route
    $if: deployed
    apiVersion: route.openshift.io/v1
    kind: Route
    metadata: {name: "${route.name}", annotations: "${routeAnnotations}"}
    spec:
      host: ${route.hostname}
      to: {kind: Service, name: image-registry}
      tls:
        termination: reencrypt
        # Copied from the Secret, whose content is never read.
        $overlay: {$if: first(route.secretName) != null, certificate: "${any()}", key: "${any()}", caCertificate: "${any()}"}

  # Users may make a claim of this name themselves, or grow it. On OpenStack it is ReadWriteOnce.
  - $if: >-
      claimName == 'image-registry-storage' && (claim == null || isOperators(claim))
      && (deployed || storage.managementState == 'Unmanaged')
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata:
      name: image-registry-storage
      annotations: {imageregistry.openshift.io: "true"}
    spec:
      accessModes: ${claimModes}
      resources: {requests: {storage: "${any('100Gi')}"}}

  # They exist in every mode, and the cluster fills them.
  - $each: "['image-registry-certificates', 'serviceca']"
    $as: bundle
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: "${bundle}", annotations: "${any()}"}
    data: ${any()}
