# This spec is for the Go operator of Apicurio Registry 2, whose resource is `ApicurioRegistry`.
#
# The spec checks the Deployment, Service, Ingress, NetworkPolicy and PodDisruptionBudget, including what
# `podTemplateSpecPreview` adds. It reads the metadata of the HTTPS Secret. If the registry stores its data in
# memory, a restart loses that data. Another kind of storage, another database URL or other Kafka servers
# leave the data behind.
#
# The default images come from the operator's Deployment, which is found by the labels `apicur.io/name` and
# `apicur.io/type`, on it or its pods. Each kind of storage has its own image, so a change of `persistence` has
# no patch while that image is unknown. A resource is blocked if the operator reports
# `InvalidPersistenceOption`. Its other configuration errors concern one setting, and it applies the rest.
#
# The label `apicur.io/version` shows the version of the registry that a release of the operator ships with.
# Only the main branch was run, and the releases were read in their source.
# Each line says how a release differs from the one above it:
# - 1.1.3, main (labelled 2.6.4, 2.6.x): The newest.
# - 1.1.2 (labelled 2.5.11): The Java options for HTTPS end in `file`, not `files`.
# - 1.1.1 (labelled 2.5.9): `JAVA_OPTIONS` is not merged into `JAVA_OPTS_APPEND`, and the options come in any
#   order.
# - 1.1.0 (labelled 2.4.12): The options for HTTPS go into `JAVA_OPTIONS`, and `env` cannot stand in for a
#   field of `dataSource`.
#
# The operator's faults:
# - The operator leaves env vars behind after their settings are removed from the resource: those of the
#   database, including its password, `KAFKA_BOOTSTRAP_SERVERS`, those for Kafka TLS and SCRAM, and
#   `AUTH_ENABLED` with those for Keycloak.
# - It leaves pod labels and annotations behind after they are removed from the resource, and the volumes for
#   Kafka TLS and SCRAM. After `ui.readOnly` is removed, its env var stays with the value `false`.
# - It fills in the default `host` only once. If `host` is removed later, the Ingress and
#   `CORS_ALLOWED_ORIGINS` go.
# - It crashes when `logLevel`, `registryLogLevel` or the database's `password` is removed.
# - It crashes if `env` has `LOG_LEVEL` and `logLevel` is not set. Such a resource is reported as blocked. So
#   is one with `REGISTRY_LOG_LEVEL` and no `registryLogLevel` (read in its source).
#
# The spec does not check the version and managed-by labels, the pull policy, or Java options that need shell
# quoting. It assumes that the HTTPS Secret has the right keys if it exists. While the resource's status says
# that it does not, the HTTPS settings are unchecked.

specdrift: 1
name: apicurio
description: Apicurio Registry operator (Apicurio/apicurio-registry-operator)
verified: [c82759c]
trustOperator: true
resource:
  group: registry.apicur.io
  kind: ApicurioRegistry
  plural: apicurioregistries
  versions: [v1]
managers: [manager]
readyCondition: Ready
revertAdvice: The operator puts old values back from its memory. Restart it, and then patch again.
# With the reason InvalidValue, the operator leaves out the one setting and applies the rest.
errorConditions:
  - {type: ConfigurationError, status: "True", if: condition.reason == 'InvalidPersistenceOption'}

operator:
  labels: {apicur.io/name: apicurio-registry-operator, apicur.io/type: operator}
  watches: WATCH_NAMESPACE
  params: {memImage: REGISTRY_IMAGE_MEM, sqlImage: REGISTRY_IMAGE_SQL, kafkasqlImage: REGISTRY_IMAGE_KAFKASQL}

# The objects show the version of the registry that a release ships with, not the operator's own.
# The conditions choose the nearest release for a build that ships with another.
version: >-
  size(shownVersions) > 1 ? 'between ' + shownVersions.join(' and ')
  : first(shownVersion, operator.env.REGISTRY_VERSION)
releases:
  - {name: main, versions: [2.6.x], evidence: run, if: recent && !singleCertificate}
  - {name: 1.1.3, versions: [2.6.4], evidence: read, if: recent && !singleCertificate}
  - {name: 1.1.2, versions: [2.5.11], evidence: read, if: "recent || shownVersion.startsWith('2.5.1')"}
  - {name: 1.1.1, versions: [2.5.9], evidence: read, if: "!shownVersion.startsWith('2.4.')"}
  - {name: 1.1.0, versions: [2.4.12], evidence: read}

params:
  memImage: The operator's REGISTRY_IMAGE_MEM
  sqlImage: The operator's REGISTRY_IMAGE_SQL
  kafkasqlImage: The operator's REGISTRY_IMAGE_KAFKASQL

inputs:
  httpsSecret: {apiVersion: v1, kind: Secret, name: "${config.security.https.secretName}"}

refuse:
  - if: "!isSet(deployment.image) && !(persistence in ['mem', 'sql', 'kafkasql'])"
    reason: the operator has no image for this spec.configuration.persistence
  - if: isSet(userEnv('LOG_LEVEL').value) && !isSet(config.logLevel)
    reason: the operator crashes on LOG_LEVEL in spec.configuration.env without a logLevel
  - if: isSet(userEnv('REGISTRY_LOG_LEVEL').value) && !isSet(config.registryLogLevel)
    reason: the operator crashes on REGISTRY_LOG_LEVEL in spec.configuration.env without a registryLogLevel

sensitive: [spec.configuration.sql.dataSource.password]

ignored:
  - path: spec.configuration.sql
    if: "!sql && first(source.url, source.userName, source.password) != null"
    reason: it needs persistence sql, a URL and a user name
  - path: spec.configuration.kafkasql.bootstrapServers
    if: "!kafka"
    reason: it needs persistence kafkasql
  - path: spec.configuration.kafkasql.security.tls
    if: "!tls && size(tlsStores) > 0"
    reason: it needs Kafka storage and both Secret names
  - path: spec.configuration.kafkasql.security.scram
    if: "!scram && size(scramLogin) > 0"
    reason: it needs Kafka storage, a user and both Secret names
  - path: spec.configuration.env
    if: isSet(userEnv('REGISTRY_UI_FEATURES_READONLY').value)
    reason: ui.readOnly decides REGISTRY_UI_FEATURES_READONLY, even when absent
  - path: spec.configuration.security.https.disableHttp
    if: config.security.https.disableHttp && !https
    reason: it needs HTTPS, with a Secret that exists
  - path: spec.deployment.podTemplateSpecPreview
    if: previewIsInvalid
    reason: it sets a field that the operator reserves, so all of it is ignored
  - path: spec.deployment.podTemplateSpecPreview.spec.containers
    if: "!previewIsInvalid && ownContainer == null"
    reason: the list is dropped unless it has an entry named registry

exhaustive: [Deployment, Service, Ingress, NetworkPolicy, PodDisruptionBudget]

let:
  isSet(text): first(text) != null
  config: spec.configuration
  deployment: spec.deployment
  userEnv(name): last(config.env.filter(e, e.name == name))
  persistence: first(config.persistence, 'mem')
  defaultImage: >-
    persistence == 'sql' ? params.sqlImage
    : persistence == 'kafkasql' ? params.kafkasqlImage
    : params.memImage

  shownVersions: owned.map(o, o.metadata.labels['apicur.io/version']).filter(v, isSet(v)).distinct()
  shownVersion: shownVersions[0]
  recent: "!shownVersion.startsWith('2.4.') && !shownVersion.startsWith('2.5.')"

  source: config.sql.dataSource
  # In 1.1.0, the resource's env cannot stand in for a field of the data source.
  sourceInEnv(part): userEnv('REGISTRY_DATASOURCE_' + part) != null && since('1.1.1')
  sql: >-
    persistence == 'sql'
    && (isSet(source.url) || sourceInEnv('URL'))
    && (isSet(source.userName) || sourceInEnv('USERNAME'))

  kafka: persistence == 'kafkasql' && isSet(config.kafkasql.bootstrapServers)
  tlsStores: config.kafkasql.security.tls
  tls: kafka && isSet(tlsStores.keystoreSecretName) && isSet(tlsStores.truststoreSecretName)
  scramLogin: config.kafkasql.security.scram
  scram: >-
    kafka && isSet(scramLogin.truststoreSecretName)
    && isSet(scramLogin.user) && isSet(scramLogin.passwordSecretName)

  keycloak: config.security.keycloak
  # Only the operator sees whether the Secret has both of its keys.
  httpsRefused: >-
    status.conditions.exists(c, c.type == 'ConfigurationError' && c.status == 'True'
    && c.message.endsWith('https.secretName: ' + config.security.https.secretName))
  https: >-
    httpsSecret != null
    && (httpsRefused ? unknown('the operator reports the HTTPS Secret as missing or incomplete') : true)
  http: "!(https && config.security.https.disableHttp)"

  # The operator writes its default host into a new resource, and never brings it back.
  defaultHost: "metadata.name + (metadata.namespace == 'default' ? '' : '.' + metadata.namespace)"
  # A resource from git lacks that host. On OpenShift the operator adds the cluster's domain to it.
  liveHost: owned.filter(o, o.kind == 'Ingress')[0].spec.rules[0].host
  assumedHost: "liveHost.startsWith(defaultHost + '.') ? liveHost : defaultHost"
  host: "first(deployment.host, metadata.uid == null ? assumedHost : null)"
  origin(address): >-
    address.matches('^https?://[^/?#]') && isURL(address) && !url(address).getHost().startsWith('[')
    ? url(address).getScheme() + '://' + url(address).getHostname()
    : unknown('the Keycloak URL has an unusual scheme or host')
  origins: >-
    (host == null ? [] : ['http://' + host, 'https://' + host])
    + (keycloak.url.matches('://[^/?#:]') ? [origin(keycloak.url)] : [])

  # Since 1.1.2 the operator pools both variables of Java options, and sorts them. Before, it only
  # added its options for HTTPS to one of them, and left that one in a random order.
  poolsJava: since('1.1.2')
  javaName: "since('1.1.1') ? 'JAVA_OPTS_APPEND' : 'JAVA_OPTIONS'"
  liveJava: >-
    registryIn(owned.filter(o, o.kind == 'Deployment')[0].spec.template.spec)
    .env.filter(e, e.name == javaName)[0].value
  singleCertificate: >-
    isSet(config.security.https.secretName)
    && liveJava.contains('certificate.file=') && !liveJava.contains('certificate.files=')
  fileOption: "since('1.1.3') ? 'files' : 'file'"
  javaText: >-
    [poolsJava ? userEnv('JAVA_OPTIONS').value : '', userEnv(javaName).value,
     https ? '-Dquarkus.http.ssl.certificate.' + fileOption + '=/certs/tls.crt' : '',
     https ? '-Dquarkus.http.ssl.certificate.key-' + fileOption + '=/certs/tls.key' : ''].join(' ')
  words(text): text.split(' ').filter(word, word != '')
  javaWords: words(javaText)
  setsJava: size(words([userEnv('JAVA_OPTIONS').value, userEnv('JAVA_OPTS_APPEND').value].join(' '))) > 0
  # Of options with one name the last wins. Quoting follows a shell's rules, which are not copied.
  optionName(word): word.split('=')[0]
  javaOptions: >-
    javaText.matches('[\'"\\\\`$|&;<>()*?\\[\\]{}~!#\t\n]')
    || javaWords.exists(word, word.endsWith('='))
    ? unknown('the Java options hold characters that the operator requotes')
    : javaWords.map(word, optionName(word)).distinct()
        .map(name, last(javaWords.filter(word, optionName(word) == name))).sort().join(' ')

  template: deployment.podTemplateSpecPreview
  registryIn(pod): pod.containers.filter(c, c.name == 'registry')[0]
  previewIsInvalid: >-
    template.metadata.labels != null || template.metadata.annotations != null
    || template.spec.affinity != null
    || size(template.spec.tolerations) > 0 || size(template.spec.imagePullSecrets) > 0
    || registryIn(template.spec).env != null || isSet(registryIn(template.spec).image)
  preview: "previewIsInvalid ? null : template.spec"
  ownContainer: registryIn(preview)
  ownPort(number): ownContainer.ports.filter(p, p.containerPort == number)[0]
  unlessEmpty(own, usual): "size(own) > 0 ? own : usual"

  running: registryIn(live.spec.template.spec)
  # Each kind of storage has its own image, which ignores the variables of the others.
  storageOf(image): "['mem', 'kafkasql', 'sql'].filter(kind, image.contains('-' + kind))[0]"
  runningStorage: storageOf(running.image)
  # Where the image's name does not tell, the variables of a database may be left over from an earlier one.
  runsInMemory: >-
    runningStorage == 'mem'
    || (persistence == 'mem' && !running.image.contains('sql'))
    || !running.env.exists(e, e.name in ['REGISTRY_DATASOURCE_URL', 'KAFKA_BOOTSTRAP_SERVERS'])

fragments:
  selector: {app: "${metadata.name}"}
  labels:
    app: ${metadata.name}
    apicur.io/name: ${metadata.name}
    apicur.io/type: apicurio-registry
    app.kubernetes.io/instance: ${metadata.name}
    app.kubernetes.io/name: apicurio-registry
    # The operator's own version and name.
    apicur.io/version: ${any()}
    app.kubernetes.io/version: ${any()}
    app.kubernetes.io/managed-by: ${any()}
  probe(path):
    httpGet: {path: "${path}", port: 8080}
    initialDelaySeconds: 15
    timeoutSeconds: 5
  usualContainer:
    securityContext:
      runAsNonRoot: true
      readOnlyRootFilesystem: false
      allowPrivilegeEscalation: false
      capabilities: {drop: [ALL]}
      seccompProfile: {type: RuntimeDefault}
  ifSet(name, value): {$if: isSet(value), name: "${name}", value: "${value}"}
  fromSecret(name, secret, key):
    name: ${name}
    valueFrom: {secretKeyRef: {name: "${secret}", key: "${key}"}}
  storeVolume(store, secret):
    name: registry-kafkasql-${store}
    secret: {secretName: "${secret}"}
  # The operator's mount path has no leading slash.
  storeMount(store):
    name: registry-kafkasql-${store}
    mountPath: etc/registry-kafkasql-${store}
    readOnly: true

  env:
    # What follows wins over the resource's own entries.
    - $each: config.env
    - {$if: "sql && !sourceInEnv('PASSWORD')", name: REGISTRY_DATASOURCE_PASSWORD}
    - $if: size(origins) > 0 && !isSet(userEnv('CORS_ALLOWED_ORIGINS').value)
      name: CORS_ALLOWED_ORIGINS
      value: ${origins.join(',')}
    - {name: QUARKUS_PROFILE, value: prod}
    - ${ifSet('LOG_LEVEL', config.logLevel)}
    - ${ifSet('REGISTRY_LOG_LEVEL', config.registryLogLevel)}
    - $if: config.ui.readOnly || isSet(userEnv('REGISTRY_UI_FEATURES_READONLY').value)
      name: REGISTRY_UI_FEATURES_READONLY
      value: ${string(first(config.ui.readOnly, false))}
    - $if: https || (setsJava && poolsJava)
      name: ${javaName}
      value: "${!poolsJava && words(liveJava).sort().join(' ') == javaOptions ? liveJava : javaOptions}"
    - $if: sql
      $then:
        - ${ifSet('REGISTRY_DATASOURCE_URL', source.url)}
        - ${ifSet('REGISTRY_DATASOURCE_USERNAME', source.userName)}
        - ${ifSet('REGISTRY_DATASOURCE_PASSWORD', source.password)}
    - {$if: kafka, name: KAFKA_BOOTSTRAP_SERVERS, value: "${config.kafkasql.bootstrapServers}"}
    - $if: tls || scram
      $then:
        - {name: REGISTRY_PROPERTIES_PREFIX, value: REGISTRY_}
        - {name: REGISTRY_KAFKA_COMMON_SECURITY_PROTOCOL, value: "${tls ? 'SSL' : 'SASL_SSL'}"}
        - {name: REGISTRY_KAFKA_COMMON_SSL_TRUSTSTORE_TYPE, value: PKCS12}
        - name: REGISTRY_KAFKA_COMMON_SSL_TRUSTSTORE_LOCATION
          value: "/etc/registry-kafkasql-${tls ? 'tls' : 'scram'}-truststore/ca.p12"
        - >-
          ${fromSecret('REGISTRY_KAFKA_COMMON_SSL_TRUSTSTORE_PASSWORD',
                       (tls ? tlsStores : scramLogin).truststoreSecretName, 'ca.password')}
    - $if: tls
      $then:
        - {name: REGISTRY_KAFKA_COMMON_SSL_KEYSTORE_TYPE, value: PKCS12}
        - name: REGISTRY_KAFKA_COMMON_SSL_KEYSTORE_LOCATION
          value: /etc/registry-kafkasql-tls-keystore/user.p12
        - ${fromSecret('REGISTRY_KAFKA_COMMON_SSL_KEYSTORE_PASSWORD', tlsStores.keystoreSecretName, 'user.password')}
    - $if: scram
      $then:
        - {name: REGISTRY_KAFKASQL_SCRAM_USER, value: "${scramLogin.user}"}
        - ${fromSecret('REGISTRY_KAFKASQL_SCRAM_PASSWORD', scramLogin.passwordSecretName, 'password')}
        - name: REGISTRY_KAFKA_COMMON_SASL_MECHANISM
          value: ${first(scramLogin.mechanism, 'SCRAM-SHA-512')}
        - name: REGISTRY_KAFKA_COMMON_SASL_JAAS_CONFIG
          value: >-
            org.apache.kafka.common.security.scram.ScramLoginModule required
            username='$(REGISTRY_KAFKASQL_SCRAM_USER)' password='$(REGISTRY_KAFKASQL_SCRAM_PASSWORD)';
    - $if: isSet(keycloak.url) && isSet(keycloak.realm)
      $then:
        - {name: AUTH_ENABLED, value: "true"}
        - {name: KEYCLOAK_URL, value: "${keycloak.url}"}
        - {name: KEYCLOAK_REALM, value: "${keycloak.realm}"}
        - {name: KEYCLOAK_API_CLIENT_ID, value: "${first(keycloak.apiClientId, 'registry-client-api')}"}
        - {name: KEYCLOAK_UI_CLIENT_ID, value: "${first(keycloak.uiClientId, 'registry-client-ui')}"}

objects:
  - apiVersion: apps/v1
    kind: Deployment
    $restartLosesData: runsInMemory
    $dataLocation:
      - $if: "!runsInMemory"
        $then:
          - $if: first(runningStorage, persistence) != first(storageOf(deployment.image), persistence)
            $then: spec.template.spec.containers[registry].image
          - $if: runningStorage != 'kafkasql'
            $then: spec.template.spec.containers[registry].env[REGISTRY_DATASOURCE_URL]
          - $if: runningStorage != 'sql'
            $then: spec.template.spec.containers[registry].env[KAFKA_BOOTSTRAP_SERVERS]
    metadata: {name: "${metadata.name}-deployment", labels: "${labels}"}
    spec:
      replicas: "${deployment.replicas > 0 ? deployment.replicas : 1}"
      selector: {matchLabels: "${selector}"}
      strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 1}}
      template:
        metadata:
          labels: {$base: "${labels}", $overlay: "${deployment.metadata.labels}"}
          annotations: ${deployment.metadata.annotations}
        spec:
          $base: ${preview}
          affinity: ${deployment.affinity}
          tolerations: ${deployment.tolerations}
          imagePullSecrets: ${deployment.imagePullSecrets}
          containers:
            - $each: "ownContainer == null ? null : preview.containers"
            - $base: ${first(ownContainer, usualContainer)}
              name: registry
              image: ${first(deployment.image, defaultImage)}
              imagePullPolicy: ${first(ownContainer.imagePullPolicy, any())}
              env: ${env}
              ports:
                - $each: ownContainer.ports.filter(p, !(p.containerPort in [8443, 8080]))
                - {$if: https, $base: "${ownPort(8443)}", containerPort: 8443}
                - {$if: http, $base: "${ownPort(8080)}", containerPort: 8080}
              resources:
                limits: "${unlessEmpty(ownContainer.resources.limits, {'cpu': '1', 'memory': '1300Mi'})}"
                requests: "${unlessEmpty(ownContainer.resources.requests, {'cpu': '500m', 'memory': '512Mi'})}"
              livenessProbe: ${first(ownContainer.livenessProbe, probe('/health/live'))}
              readinessProbe: ${first(ownContainer.readinessProbe, probe('/health/ready'))}
              volumeMounts:
                - $each: ownContainer.volumeMounts.filter(m, m.name != 'tmp')
                - {name: tmp, mountPath: /tmp}
                - {$if: scram, $then: "${storeMount('scram-truststore')}"}
                - {$if: tls, $then: ["${storeMount('tls-keystore')}", "${storeMount('tls-truststore')}"]}
                - {$if: https, name: "${config.security.https.secretName}", mountPath: /certs, readOnly: true}
          volumes:
            - $each: preview.volumes
            - {name: tmp, emptyDir: {}}
            - $if: scram
              $then: ${storeVolume('scram-truststore', scramLogin.truststoreSecretName)}
            - $if: tls
              $then:
                - ${storeVolume('tls-keystore', tlsStores.keystoreSecretName)}
                - ${storeVolume('tls-truststore', tlsStores.truststoreSecretName)}
            - $if: https
              name: ${config.security.https.secretName}
              secret: {secretName: "${config.security.https.secretName}"}

  - apiVersion: v1
    kind: Service
    metadata: {name: "${metadata.name}-service", labels: "${labels}"}
    spec:
      selector: ${selector}
      ports:
        - {$if: https, name: https, port: 8443}
        - {$if: http, name: http, port: 8080}

  - $if: http && host != null && !deployment.managedResources.disableIngress
    apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata:
      name: ${metadata.name}-ingress
      labels: ${labels}
      annotations:
        nginx.ingress.kubernetes.io/force-ssl-redirect: "false"
        nginx.ingress.kubernetes.io/rewrite-target: /
        nginx.ingress.kubernetes.io/ssl-redirect: "false"
    spec:
      rules:
        - host: ${host}
          http:
            paths:
              - path: /
                pathType: Prefix
                backend: {service: {name: "${metadata.name}-service", port: {number: 8080}}}

  - $if: "!deployment.managedResources.disableNetworkPolicy"
    apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata: {name: "${metadata.name}-networkpolicy", labels: "${labels}"}
    spec:
      podSelector: {matchLabels: "${selector}"}
      policyTypes: [Ingress]
      ingress:
        - {$if: https, ports: [{port: 8443}]}
        - {$if: http, ports: [{port: 8080}]}

  - $if: "!deployment.managedResources.disablePodDisruptionBudget"
    apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: "${metadata.name}-pdb", labels: "${labels}"}
    spec:
      selector: {matchLabels: "${selector}"}
      maxUnavailable: 1
