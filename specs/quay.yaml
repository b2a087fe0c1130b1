# The spec checks the six Deployments with their Services, claims, autoscalers and Routes, and the metrics
# Service. It also checks that the ConfigMaps exist. The claim that a PostgreSQL upgrade keeps as a backup is
# not reported.
#
# The images come from the operator's Deployment, which is found among those that OLM installed. A resource is
# skipped while the operator migrates its database, or is of another release and has yet to replace Quay's
# image. It is blocked if the migration failed, or while `RolloutBlocked` is true. The exception is a change
# of a claim that the server refuses: that is reported as drift, along with the changes that the operator
# never reached.
#
# The version is the resource's `status.currentVersion` and the `QUAY_VERSION` of `quay-app`, which must
# agree. The branch tips of 3.14 to 3.18 were run. Earlier builds of those branches lack some backports:
# Clair's layer volume, the Secret for its database, and three probes. Before 3.18 these are checked only
# where they exist, and the mirror's strategy is not checked in 3.16 and 3.17.
#
# The names of Quay's Secrets end in a hash, which the spec cannot compute. It reads them from the live
# objects, and prefers those that `quay-app` uses. So another Deployment that still mounts an older config
# Secret is reported. When `tls` stops being managed, the probes have no patch until the operator has written
# the new config.
#
# The operator's faults:
# - The operator keeps the Deployments, Services, claims and autoscalers of components that it no longer
#   manages.
# - If the resource asks to shrink a claim or to change its class, which the server refuses, the operator
#   stops updating anything at all.
#
# The spec does not check the content of Secrets and ConfigMaps, old hashed Secrets that remain, or anything
# that depends on the config bundle, such as host names.
#
# Of the cases in which the operator refuses a resource, only one was run: overriding `replicas` while the
# autoscaler is managed. The other cases, the pause for a migration, the metrics Service and the backup claim
# were only read in its source.

specdrift: 1
name: quay
description: Quay operator (quay/quay-operator)
verified: [b47a5f1, eb03dac, c71f1ce, 3ba7ddc, 328d886]
trustOperator: true
resource:
  group: quay.redhat.com
  kind: QuayRegistry
  plural: quayregistries
  versions: [v1]
managers: [quay-operator]
readyCondition: Available
errorConditions:
  - {type: RolloutBlocked, status: "True", if: "!stumbledOnClaim(condition)"}
  - {type: ComponentsCreated, status: "False", if: "condition.reason in ['MigrationsFailed', 'PostgresUpgradeFailed']"}

# It is installed by OLM, with no label of its own and a name that differs between builds.
operator:
  labels: {olm.owner.kind: ClusterServiceVersion}
  image: 'quay-operator(-rhel[0-9]+)?[:@]'
  watches: WATCH_NAMESPACE
  params:
    version: QUAY_VERSION
    quayImage: RELATED_IMAGE_COMPONENT_QUAY
    clairImage: RELATED_IMAGE_COMPONENT_CLAIR
    redisImage: RELATED_IMAGE_COMPONENT_REDIS
    postgresImage: RELATED_IMAGE_COMPONENT_POSTGRES
    clairPostgresImage: RELATED_IMAGE_COMPONENT_CLAIRPOSTGRES

version: >-
  runningVersion != null && status.currentVersion != null && runningVersion != status.currentVersion
  ? 'between ' + status.currentVersion + ' and ' + runningVersion
  : first(runningVersion, status.currentVersion, operator.version)
releases:
  - {name: "3.18", evidence: run}
  - {name: "3.17", evidence: run}
  - {name: "3.16", evidence: run}
  - {name: "3.15", evidence: run}
  - {name: "3.14", evidence: run}

params:
  version: The operator's QUAY_VERSION
  quayImage: The operator's image of Quay and its mirror
  clairImage: The operator's image of Clair
  redisImage: The operator's image of Redis
  postgresImage: The operator's image of Quay's database
  clairPostgresImage: The operator's image of Clair's database

skip:
  - if: condition('ComponentsCreated').reason in ['MigrationsInProgress', 'MigrationsJobMissing', 'PostgresUpgradeInProgress']
    reason: the operator holds Quay at 0 replicas while it migrates the database
  # The new release's images must not start before the operator has migrated the databases.
  - if: >-
      (condition('RolloutBlocked').status != 'True' || stumbledOnClaim(condition('RolloutBlocked')))
      && condition('ComponentsCreated').status != 'False'
      && runningVersion != null && runsOtherImage && operatorIsOtherRelease
    reason: the operator is of another release than the registry, and has yet to upgrade it

refuse:
  - if: autoscaled && scalable.exists(kind, first(overrides(kind).replicas, 0) != 0)
    reason: replicas cannot be overridden while the horizontalpodautoscaler is managed
  - if: spec.components.exists(c, !c.managed && c.kind != 'quay' && size(c.overrides) > 0)
    reason: a component that is not managed cannot have overrides
  - if: spec.components.exists(c, c.overrides.exists(field, isMisplaced(field, c)))
    reason: a component has an override that its kind does not take
  - if: "['postgres', 'clairpostgres'].exists(kind, quantity(overrides(kind).volumeSize) < quantity('50Gi'))"
    reason: a database volume cannot be smaller than 50Gi

ignored:
  - path: spec.components[*].overrides.replicas
    if: autoscaled
    reason: zero replicas are ignored while the horizontalpodautoscaler is managed
  - path: spec.components[*].overrides.labels
    if: spec.components.exists(c, c.overrides.labels.exists(key, key in ['app', 'quay-component', 'quay-operator/quayregistry']))
    reason: the operator keeps the labels app, quay-component and quay-operator/quayregistry
  - path: spec.components[*].overrides.labels
    if: size(overrides('horizontalpodautoscaler').labels) > 0
    reason: labels do not reach the autoscalers
  - path: spec.components[*].overrides.env
    if: overrides('quay').env.exists(e, e.name == 'QUAY_VERSION')
    reason: the operator sets QUAY_VERSION itself
  - path: spec.components[*].overrides.volumeSize
    if: "!since('3.18') && overrides('clair').volumeSize != null"
    reason: before 3.18 it does not size Clair's own volume
  - path: spec.components[*].overrides
    if: "!since('3.18') && size(overrides('route').labels) + size(overrides('route').annotations) > 0"
    reason: before 3.18 labels and annotations do not reach the Routes

unchecked:
  - {path: spec.configBundleSecret, reason: "it reaches Secrets and host names, and no Secret's content is read"}

exhaustive: [Deployment, Service, HorizontalPodAutoscaler, Route, PersistentVolumeClaim]

let:
  name: metadata.name
  condition(type): status.conditions.filter(c, c.type == type)[0]
  # The operator accepted such a resource. The claim is reported as drift, beside what was never reached.
  stumbledOnClaim(error): >-
    error.reason == 'ComponentCreationFailed' && error.message.matches('PersistentVolumeClaim "[^"]+" is invalid')
  component(kind): spec.components.filter(c, c.kind == kind)[0]
  overrides(kind): component(kind).overrides
  # The operator appends each kind that the resource leaves out, in this order.
  kinds: >-
    (spec.components.map(c, c.kind) + ['quay', 'postgres', 'clair', 'redis', 'horizontalpodautoscaler',
    'objectstorage', 'route', 'mirror', 'monitoring', 'tls', 'clairpostgres']).distinct()
  managed(kind): >-
    kind == 'quay' ? true
    : component(kind) != null ? first(component(kind).managed, false)
    : kind in ['route', 'tls', 'objectstorage', 'monitoring']
    ? unknown('the operator has not yet written whether it manages ' + kind)
    : true
  autoscaled: managed('horizontalpodautoscaler')
  scalable: "['quay', 'clair', 'mirror']"
  isMisplaced(field, entry): >-
    field in takenBy && !(entry.kind in takenBy[field]) && !(entry.overrides[field] in [null, []])
  replicas(kind): >-
    autoscaled ? any() : overrides(kind) == null ? 2 : first(overrides(kind).replicas, any())
  fieldGroups: kinds.filter(k, k in fieldGroupOf && managed(k)).map(k, fieldGroupOf[k]).join(',')
  # The operator looks for a database's suffix anywhere in a Deployment's name.
  takenForDatabase(kind): >-
    kind in ['postgres', 'clairpostgres'] || name.contains('quay-database') || name.contains('clair-postgres')
  # These names end in a hash of the Secret's content. Those in quay-app's config volume are current.
  app: owned.filter(o, o.kind == 'Deployment' && o.metadata.name == name + '-quay-app')[0].spec.template.spec
  appSecrets: app.volumes.filter(v, v.name == 'config')[0].projected.sources.map(s, s.secret.name)
  current(prefix): first(appSecrets.filter(s, s.startsWith(prefix))[0], referenced(prefix))
  hashed(secret): current(name + '-' + secret + '-')
  appContainer: app.containers.filter(c, c.name == 'quay-app')[0]
  runningVersion: appContainer.env.filter(e, e.name == 'QUAY_VERSION')[0].value
  runsOtherImage: appContainer.image != params.quayImage
  numbers(version): version.replace('v', '', 1).split('-')[0]
  operatorIsOtherRelease: operator.version != null && numbers(operator.version) != numbers(runningVersion)

  # Who manages TLS also decides Quay's config, whose name is not known until the operator has written it.
  # Probes on HTTPS alone would ask for a port that the old config does not serve.
  awaitsTlsConfig: >-
    !(status.observedGeneration >= metadata.generation) && appContainer.readinessProbe.httpGet.scheme == 'HTTP'
    && component('tls') != null && !managed('tls')
  quayConfig: >-
    awaitsTlsConfig ? unknown('the operator has yet to write the config for this change of TLS')
    : hashed('quay-config-secret')

  # Every build of 3.18 has what was backported. From the earliest release on, only the live object tells.
  backportedTo(earliest, isThere): since('3.18') || (since(earliest) && isThere)
  running: live.spec.template.spec
  # An operator with SKIP_RESOURCE_REQUESTS=true sets no defaults. Its own Deployment may be unknown, so it is
  # asked only if most of the pods lack resources. A few may lack them because of an empty override.
  pods: owned.filter(o, o.kind == 'Deployment').map(o, o.spec.template.spec)
  lacksResources(pod): pod.containers.all(c, size(c.resources.requests) + size(c.resources.limits) == 0)
  skipsResources: >-
    2 * size(pods.filter(pod, lacksResources(pod))) > size(pods) && operator.env.SKIP_RESOURCE_REQUESTS == 'true'
  resourcesOf(kind, defaults): "first(overrides(kind).resources, skipsResources ? {} : defaults)"
  hasProbe(probe): backportedTo('3.17', running.containers.exists(c, c[probe] != null))
  hasLayerVolume: backportedTo('3.16', running.volumes.exists(v, v.name == 'indexer-layer-storage'))
  hasClairLogin: >-
    backportedTo('3.14', running.containers.exists(c, c.env.exists(e,
    e.valueFrom.secretKeyRef.name.contains('-clairpostgres-config-secret-'))))
  overridesSince(earliest, kind): "since(earliest) ? overrides(kind) : null"

fragments:
  takenBy:
    replicas: [quay, clair, mirror]
    affinity: [quay, clair, mirror]
    securityContext: [quay, mirror]
    volumeSize: [postgres, clair, clairpostgres]
    storageClassName: [postgres, clairpostgres, "${since('3.18') ? 'clair' : null}"]
    env: [quay, clair, mirror, redis, postgres, clairpostgres]
    resources: [quay, clair, mirror, postgres, clairpostgres, "${since('3.16') ? 'redis' : null}"]
  fieldGroupOf:
    postgres: Database
    clair: SecurityScanner
    redis: Redis
    objectstorage: DistributedStorage
    route: HostSettings
    mirror: RepoMirror

  selector(part):
    quay-operator/quayregistry: ${name}
    quay-component: ${part}
    app: {$if: "part in ['quay', 'quay-app']", $then: quay}
  labels(kind, part):
    $base: "${(kind == 'route' ? overridesSince('3.18', kind) : overrides(kind)).labels}"
    quay-operator/quayregistry: ${name}
    quay-component: ${part}
    app: "${kind == 'quay' ? 'quay' : any()}"
  # From the config bundle, the cluster and the operator's environment.
  usualAnnotations:
    quay-component: ${any()}
    quay-registry-hostname: ${any()}
    quay-buildmanager-hostname: ${any()}
    quay-operator-service-endpoint: ${any()}
  annotations(kind):
    $base: ${usualAnnotations}
    cluster-service-ca: ${any()}
    cluster-trusted-ca: ${any()}
    quay.redhat.com/tls-secret-hash: {$if: "component('tls').secretRef.name != null", $then: "${any()}"}
    $overlay: ${overrides(kind).annotations}
  podMetadata(kind, part):
    labels: ${labels(kind, part)}
    annotations:
      $if: takenForDatabase(kind)
      $then: {$base: "${annotations(kind)}", $overlay: "${usualAnnotations}"}
      $else: {$base: "${annotations(kind)}", quay-managed-fieldgroups: "${fieldGroups}"}

  apart(part):
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 100
          podAffinityTerm:
            topologyKey: kubernetes.io/hostname
            labelSelector:
              matchExpressions: [{key: quay-component, operator: In, values: ["${part}"]}]
  sized(cpu, memory, maxCpu, maxMemory):
    requests: {cpu: "${cpu}", memory: "${memory}"}
    limits: {cpu: "${maxCpu}", memory: "${maxMemory}"}
  fromSecret(variable, secret, key):
    name: ${variable}
    valueFrom: {secretKeyRef: {name: "${hashed(secret)}", key: "${key}"}}
  proxyEnv:
    - ${fromSecret('HTTP_PROXY', 'quay-proxy-config', 'HTTP_PROXY')}
    - ${fromSecret('HTTPS_PROXY', 'quay-proxy-config', 'HTTPS_PROXY')}
    - ${fromSecret('NO_PROXY', 'quay-proxy-config', 'NO_PROXY')}
  quayEnv:
    - {name: QE_K8S_CONFIG_SECRET, value: "${quayConfig}"}
    - {name: QE_K8S_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
    - {name: DEBUGLOG, value: "false"}
  quaySecurity:
    runAsNonRoot: true
    allowPrivilegeEscalation: false
    capabilities: {add: [NET_BIND_SERVICE], drop: [ALL]}
  security(asked): {$if: since('3.17'), $then: "${first(asked, quaySecurity)}"}
  quayProbe(timeout):
    httpGet:
      $if: managed('tls')
      $then: {path: /health/instance, port: 8080, scheme: HTTP}
      $else: {path: /health/instance, port: 8443, scheme: HTTPS}
    timeoutSeconds: ${timeout}
    periodSeconds: 15
    failureThreshold: 10
  quayMounts:
    - {name: config, mountPath: /conf/stack}
    - {name: extra-ca-certs, mountPath: /conf/stack/extra_ca_certs, readOnly: true}
    - {name: postgres-certs, mountPath: /run/secrets/postgresql}
    - {name: postgres-certs-store, mountPath: /.postgresql}
  quayVolumes(trustsQuay):
    - name: config
      projected:
        sources:
          - secret: {name: "${quayConfig}"}
          - secret: {name: "${hashed('quay-config-tls')}"}
    - name: extra-ca-certs
      projected:
        sources:
          - configMap: {name: "${name}-cluster-service-ca"}
          - configMap: {name: "${name}-cluster-trusted-ca"}
          - secret: {name: "${hashed('extra-ca-certs')}"}
          - {$if: trustsQuay, secret: {name: "${hashed('quay-config-tls')}"}}
    - name: postgres-certs
      projected:
        sources:
          - secret: {name: postgresql-ca, optional: true}
          - secret: {name: postgresql-client-certs, optional: true}
    - {name: postgres-certs-store, emptyDir: {sizeLimit: 5Mi}}
  claim(asked, size):
    accessModes: [ReadWriteOnce]
    resources: {requests: {storage: "${first(asked.volumeSize, size)}"}}
    storageClassName: ${asked.storageClassName}
  databaseLogin(kind, variable, key):
    $if: kind == 'postgres' || hasClairLogin
    $then: ${fromSecret(variable, kind + '-config-secret', key)}
    $else: {name: "${variable}", value: postgres}

  databases:
    - {kind: postgres, part: postgres, suffix: quay-database, claim: quay-postgres-13, image: "${params.postgresImage}"}
    - {kind: clairpostgres, part: clair-postgres, suffix: clair-postgres, claim: clair-postgres-15, image: "${params.clairPostgresImage}"}
  services:
    - kind: quay
      suffix: quay-app
      part: quay
      pods: quay-app
      ports:
        - {name: https, port: 443, targetPort: 8443}
        - {name: http, port: 80, targetPort: 8080}
        - {name: jwtproxy, port: 8081}
        - {name: grpc, port: 55443}
    - kind: clair
      suffix: clair-app
      part: clair-app
      ports:
        - {name: clair-http, port: 80, targetPort: 8080}
        - {name: clair-introspection, port: 8089}
    - {kind: redis, suffix: quay-redis, part: redis, ports: [{port: 6379}]}
    - {kind: postgres, suffix: quay-database, part: postgres, ports: [{name: postgres, port: 5432}]}
    - {kind: clairpostgres, suffix: clair-postgres, part: clair-postgres, ports: [{name: postgres, port: 5432}]}
  autoscalers:
    - {kind: quay, suffix: quay-app, most: 20}
    - {kind: clair, suffix: clair-app, most: 10}
    - {kind: mirror, suffix: quay-mirror, most: 20}
  routes:
    - {suffix: quay, part: quay-app-route, port: "${managed('tls') ? 'http' : 'https'}"}
    - {suffix: quay-builder, part: quay-builder-route, port: grpc}

objects:
  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: ${name}-quay-app
      labels: ${labels('quay', 'quay')}
      annotations: ${annotations('quay')}
    spec:
      replicas: ${replicas('quay')}
      selector: {matchLabels: "${selector('quay-app')}"}
      template:
        metadata: ${podMetadata('quay', 'quay-app')}
        spec:
          serviceAccountName: ${name}-quay-app
          affinity: ${first(overrides('quay').affinity, apart('quay-app'))}
          volumes: ${quayVolumes(false)}
          containers:
            - name: quay-app
              image: ${params.quayImage}
              imagePullPolicy: ${any()}
              args: [registry-nomigrate]
              ports:
                - {$each: "[8443, 8080, 8081, 9091, 55443]", $as: port, containerPort: "${port}"}
              env:
                - $each: quayEnv
                - {name: WORKER_COUNT_WEB, value: "4"}
                - {name: WORKER_COUNT_SECSCAN, value: "2"}
                - {name: WORKER_COUNT_REGISTRY, value: "8"}
                - $each: proxyEnv
                - $each: overrides('quay').env
                - {name: QUAY_VERSION, value: "${params.version}"}
              resources: ${resourcesOf('quay', sized('2', '8Gi', '2', '8Gi'))}
              securityContext: ${security(overrides('quay').securityContext)}
              volumeMounts: ${quayMounts}
              livenessProbe: ${quayProbe(10)}
              readinessProbe: ${quayProbe(10)}
              startupProbe: ${quayProbe(20)}

  - $if: managed('mirror')
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: ${name}-quay-mirror
      labels: ${labels('mirror', 'quay-mirror')}
      annotations: ${annotations('mirror')}
    spec:
      replicas: ${replicas('mirror')}
      selector: {matchLabels: "${selector('quay-mirror')}"}
      # The builds of 3.16 and 3.17 differ in this.
      strategy:
        $if: since('3.18')
        $then: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 0, maxSurge: 1}}
        $else: "${since('3.16') ? any() : {'type': 'Recreate'}}"
      template:
        metadata: ${podMetadata('mirror', 'quay-mirror')}
        spec:
          serviceAccountName: ${name}-quay-app
          affinity: ${first(overrides('mirror').affinity, apart('quay-mirror'))}
          volumes: ${quayVolumes(true)}
          initContainers:
            - name: quay-mirror-init
              image: ${params.quayImage}
              imagePullPolicy: ${any()}
              command: ${any()}
              env: [{name: QUAY_APP_SERVICE_HOST, value: "${name}-quay-app"}]
              securityContext: ${security(null)}
          containers:
            - name: quay-mirror
              image: ${params.quayImage}
              imagePullPolicy: ${any()}
              command: [/quay-registry/quay-entrypoint.sh]
              args: [repomirror-nomigrate]
              env:
                - $each: quayEnv
                - {name: ENSURE_NO_MIGRATION, value: "true"}
                - $each: proxyEnv
                - $each: overrides('mirror').env
              resources: ${resourcesOf('mirror', sized('500m', '512Mi', '1', '2Gi'))}
              securityContext: ${security(overrides('mirror').securityContext)}
              volumeMounts: ${quayMounts}

  - $if: managed('clair')
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: ${name}-clair-app
      labels: ${labels('clair', 'clair-app')}
      annotations: ${annotations('clair')}
    spec:
      replicas: ${replicas('clair')}
      selector: {matchLabels: "${selector('clair-app')}"}
      template:
        metadata: ${podMetadata('clair', 'clair-app')}
        spec:
          serviceAccountName: ${name}-clair-app
          affinity: ${first(overrides('clair').affinity, apart('clair-app'))}
          containers:
            - name: clair-app
              image: ${params.clairImage}
              imagePullPolicy: ${any()}
              ports:
                - {name: clair-http, containerPort: 8080}
                - {name: clair-intro, containerPort: 8089}
              env:
                - {name: CLAIR_CONF, value: /clair/config.yaml}
                - {name: CLAIR_MODE, value: combo}
                - $each: proxyEnv
                - $each: overrides('clair').env
              resources: ${resourcesOf('clair', sized('2', '2Gi', '4', '16Gi'))}
              volumeMounts:
                - {name: cluster-trusted-ca, mountPath: /etc/pki/ca-trust/extracted/pem, readOnly: true}
                - {name: config, mountPath: /clair/config.yaml, subPath: config.yaml}
                - {name: config, mountPath: /clair/config.yaml.d/01_user_config.yaml, subPath: 01_user_config.yaml}
                - {name: certificates, mountPath: /var/run/certs}
                - {$if: hasLayerVolume, name: indexer-layer-storage, mountPath: /var/tmp}
              livenessProbe: {$if: hasProbe('livenessProbe'), httpGet: {path: /healthz, port: clair-intro}}
              readinessProbe: {tcpSocket: {port: 8080}}
              startupProbe: {tcpSocket: {port: clair-intro}, failureThreshold: 300}
          volumes:
            - name: cluster-trusted-ca
              configMap:
                name: ${name}-cluster-trusted-ca
                items: [{key: ca-bundle.crt, path: tls-ca-bundle.pem}]
            - {name: config, secret: {secretName: "${hashed('clair-config-secret')}"}}
            - name: certificates
              projected:
                sources:
                  - secret: {name: "${hashed('extra-ca-certs')}"}
                  - secret: {name: "${hashed('quay-config-tls')}"}
                  - configMap: {name: "${name}-cluster-service-ca"}
                  - configMap: {name: "${name}-cluster-trusted-ca"}
            - $if: hasLayerVolume
              name: indexer-layer-storage
              ephemeral: {volumeClaimTemplate: {spec: "${claim(overridesSince('3.18', 'clair'), '20Gi')}"}}

  - $if: managed('redis')
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: ${name}-quay-redis
      labels: ${labels('redis', 'redis')}
      annotations: ${annotations('redis')}
    spec:
      replicas: 1
      selector: {matchLabels: "${selector('redis')}"}
      template:
        metadata: ${podMetadata('redis', 'redis')}
        spec:
          serviceAccountName: ${name}-quay-redis
          containers:
            - name: redis-master
              image: ${params.redisImage}
              imagePullPolicy: ${any()}
              ports: [{containerPort: 6379}]
              env: ${overrides('redis').env}
              resources: ${resourcesOf('redis', sized('500m', '1Gi', '4', '16Gi'))}

  - $each: databases
    $as: db
    $if: managed(db.kind)
    apiVersion: apps/v1
    kind: Deployment
    $restartLosesData: running.volumes.exists(v, v.name == 'postgres-data' && v.emptyDir != null)
    metadata:
      name: ${name}-${db.suffix}
      labels: ${labels(db.kind, db.part)}
      annotations: ${annotations(db.kind)}
    spec:
      replicas: 1
      strategy: {type: Recreate}
      selector: {matchLabels: "${selector(db.part)}"}
      template:
        metadata: ${podMetadata(db.kind, db.part)}
        spec:
          serviceAccountName: ${name}-${db.suffix}
          containers:
            - name: ${db.part}
              image: ${db.image}
              imagePullPolicy: ${any()}
              ports: [{containerPort: 5432}]
              env:
                - ${databaseLogin(db.kind, 'POSTGRESQL_USER', 'database-username')}
                - ${databaseLogin(db.kind, 'POSTGRESQL_DATABASE', 'database-name')}
                - ${databaseLogin(db.kind, 'POSTGRESQL_ADMIN_PASSWORD', 'database-root-password')}
                - ${databaseLogin(db.kind, 'POSTGRESQL_PASSWORD', 'database-password')}
                - {name: POSTGRESQL_SHARED_BUFFERS, value: 256MB}
                - {name: POSTGRESQL_MAX_CONNECTIONS, value: "2000"}
                - $each: overrides(db.kind).env
              resources: "${resourcesOf(db.kind, {'requests': {'cpu': '500m', 'memory': '2Gi'}})}"
              volumeMounts:
                - name: ${db.part}-conf-sample
                  mountPath: /usr/share/pgsql/postgresql.conf.sample
                  subPath: postgresql.conf.sample
                - {name: postgres-data, mountPath: /var/lib/pgsql/data}
                - $if: db.kind == 'postgres'
                  name: postgres-bootstrap
                  mountPath: /usr/share/container-scripts/postgresql/start/create-extensions.sh
                  subPath: create-extensions.sh
                  readOnly: true
              readinessProbe:
                $if: hasProbe('readinessProbe')
                exec: {command: [/usr/libexec/check-container]}
                initialDelaySeconds: 5
                timeoutSeconds: 5
          volumes:
            - {name: "${db.part}-conf-sample", configMap: {name: "${name}-${db.part}-conf-sample"}}
            - $if: db.kind == 'postgres'
              name: postgres-bootstrap
              secret: {secretName: "${hashed('postgres-bootstrap')}"}
            - {name: postgres-data, persistentVolumeClaim: {claimName: "${name}-${db.claim}"}}

  - $each: databases
    $as: db
    $if: managed(db.kind)
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: "${name}-${db.claim}", labels: "${selector(db.part)}", annotations: "${usualAnnotations}"}
    spec: ${claim(overrides(db.kind), '50Gi')}

  # An upgrade of PostgreSQL keeps the old claim as a backup.
  - $each: "['quay-database', 'clair-postgres-13']"
    $as: backup
    $if: owned.exists(o, o.kind == 'PersistentVolumeClaim' && o.metadata.name == name + '-' + backup)
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: "${name}-${backup}", labels: "${any()}", annotations: "${any()}"}
    spec: ${any()}

  - $each: databases
    $as: db
    $if: managed(db.kind)
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: "${name}-${db.part}-conf-sample", labels: "${any()}", annotations: "${any()}"}
    data: ${any()}

  # The cluster fills these two with its certificates.
  - $each: "['cluster-service-ca', 'cluster-trusted-ca']"
    $as: bundle
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: "${name}-${bundle}", labels: "${any()}", annotations: "${any()}"}
    data: ${any()}

  - $each: services
    $as: service
    $if: managed(service.kind)
    apiVersion: v1
    kind: Service
    metadata: {name: "${name}-${service.suffix}", labels: "${selector(service.part)}", annotations: "${usualAnnotations}"}
    spec:
      selector: ${selector(first(service.pods, service.part))}
      ports: ${service.ports}

  - $if: managed('monitoring')
    apiVersion: v1
    kind: Service
    metadata:
      name: ${name}-quay-metrics
      labels: ${selector('monitoring')}
      annotations:
        $base: ${usualAnnotations}
        prometheus.io/scrape: "true"
        prometheus.io/scheme: http
        prometheus.io/port: "9091"
    spec:
      selector: {quay-operator/quayregistry: "${name}", quay-component: quay-app}
      ports: [{name: quay-metrics, port: 9091}]

  - $each: autoscalers
    $as: scaler
    $if: autoscaled && managed(scaler.kind)
    apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata:
      name: ${name}-${scaler.suffix}
      labels: {quay-operator/quayregistry: "${name}"}
      annotations: ${usualAnnotations}
    spec:
      scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: "${name}-${scaler.suffix}"}
      minReplicas: 2
      maxReplicas: ${scaler.most}
      metrics:
        - $each: "['cpu', 'memory']"
          $as: resource
          type: Resource
          resource: {name: "${resource}", target: {type: Utilization, averageUtilization: 90}}

  - $each: routes
    $as: route
    $if: managed('route')
    apiVersion: route.openshift.io/v1
    kind: Route
    metadata:
      name: ${name}-${route.suffix}
      labels: ${labels('route', route.part)}
      annotations:
        $base: ${usualAnnotations}
        haproxy.router.openshift.io/timeout: "${since('3.15') ? '30m' : any('30m')}"
        $overlay: ${overridesSince('3.18', 'route').annotations}
    spec:
      to: {kind: Service, name: "${name}-quay-app"}
      port: {targetPort: "${route.port}"}
      tls:
        termination: "${managed('tls') ? 'edge' : 'passthrough'}"
        insecureEdgeTerminationPolicy: Redirect
