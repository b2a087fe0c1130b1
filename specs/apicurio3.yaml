# This spec is for the Java operator of Apicurio Registry 3, whose resource is `ApicurioRegistry3`. It checks
# the Deployments of the registry, the UI and the console plugin, including what `podTemplateSpec` adds. It
# also checks their Services, Ingresses, NetworkPolicies, PodDisruptionBudgets and autoscalers, and the
# ServiceAccount for `kubernetesops` storage. If the registry stores its data in memory, a restart loses that
# data. Another kind of storage, another database URL or other Kafka servers leave the data behind.
#
# The version is the objects' label `app.kubernetes.io/version`, or else that of the operator's Deployment,
# which also gives the default images. A resource is skipped while the operator is of another release and has
# yet to replace the registry's image. Only 3.3.1 was run, and the other releases were read in their source.
# Each line says how a release differs from the one above it:
# - 3.3.1: The newest.
# - 3.3.0: SQL storage adds four variables `QUARKUS_DATASOURCE_*_ACTIVE`. It lacks `consolePlugin`,
#   `kubernetesAuth`.
# - 3.2.1 to 3.2.6: It does not add them. `kubernetesops` has no ServiceAccount, and two of its variables have
#   other names. The Ingress names the port `http` under TLS too. It lacks `gitops`, `autoscaling`, an
#   Ingress's TLS.
# - 3.2.0: It lacks `kubernetesops`.
# - 3.1.7: There is no port 9000 in the container or the NetworkPolicy, and the probes use the API's port. It
#   lacks `searchIndex`, `kafkaAccessSecretName`.
# - 3.1.5, 3.1.6: It lacks `otel`.
# - 3.1.2 to 3.1.4: The JDBC URL is not validated. The URL or user name of the deprecated `app.sql` is enough
#   to select PostgreSQL. It lacks `mysql`.
# - 3.0.9 to 3.1.1: It lacks `versionMutabilityEnabled`.
# - 3.0.8: It lacks an Ingress's annotations and class.
# - 3.0.7: It lacks `ui.enabled`.
#
# A resource that needs a field which its release lacks is blocked. Releases 3.0.0 to 3.0.6 are not verified,
# since most of the operator was written for 3.0.7.
#
# The operator's faults:
# - After the storage stops being `kubernetesops`, the pod keeps the ServiceAccount that the operator has
#   deleted.
# - When `kubernetesops.namespace` names another namespace, the Role and RoleBinding stay in the old one.
# - An Ingress keeps an annotation that was removed from the resource while the operator was down.
# - The operator fails on `auth` without `auth.tls`, and such a resource is blocked. So is one whose
#   `basicAuth`, `authz` or Kafka `auth` lacks a field that the operator needs, whose JDBC URL does not fit
#   its storage type, or whose `JAVA_OPTS_APPEND` repeats an option (all read in its source).
#
# The condition `OperatorError` blocks a resource too, unless it was edited since. `ValidationError` does not,
# because the operator applies the resource all the same.
#
# The spec does not check the Role and RoleBinding for `kubernetesops`, OpenShift's ConsolePlugin, or the
# class of an Ingress for which the resource names none. `podTemplateSpec`, Kafka's security, `authz`,
# `basicAuth`, `kubernetesAuth`, GitOps in pull mode and the deprecated fields of a resource from git were
# only read in its source.

specdrift: 1
name: apicurio3
description: Apicurio Registry 3 operator (Apicurio/apicurio-registry)
verified: [06c984f]
trustOperator: true
resource:
  group: registry.apicur.io
  kind: ApicurioRegistry3
  plural: apicurioregistries3
  versions: [v1]
# The second manager writes the annotations of the Ingresses, and in early releases everything.
managers: [apicurioregistry3reconciler, fabric8-kubernetes-client]
readyCondition: Ready
# ValidationError is only a warning: the operator applies the resource all the same.
errorConditions:
  - {type: OperatorError, status: "True", if: "!(status.observedGeneration < metadata.generation)"}

# The Deployment's name holds the version, and Registry 2's operator has the same name otherwise.
operator:
  labels: {app.kubernetes.io/name: apicurio-registry-operator, app.kubernetes.io/component: operator}
  watches: APICURIO_OPERATOR_WATCHED_NAMESPACES
  params:
    appImage: REGISTRY_APP_IMAGE
    uiImage: REGISTRY_UI_IMAGE
    syncImage: REGISTRY_GITOPS_SYNC_IMAGE
    consolePluginImage: REGISTRY_CONSOLE_PLUGIN_IMAGE

version: first(labelledVersion, operator.version)
# Patch releases change what is derived, so each one is listed. Most of the operator was written for 3.0.7.
releases:
  - {name: "3.3.1", evidence: run}
  - {name: "3.3.0", evidence: read}
  - {name: "3.2.6", evidence: read}
  - {name: "3.2.5", evidence: read}
  - {name: "3.2.4", evidence: read}
  - {name: "3.2.3", evidence: read}
  - {name: "3.2.2", evidence: read}
  - {name: "3.2.1", evidence: read}
  - {name: "3.2.0", evidence: read}
  - {name: "3.1.7", evidence: read}
  - {name: "3.1.6", evidence: read}
  - {name: "3.1.5", evidence: read}
  - {name: "3.1.4", evidence: read}
  - {name: "3.1.3", evidence: read}
  - {name: "3.1.2", evidence: read}
  - {name: "3.1.1", evidence: read}
  - {name: "3.1.0", evidence: read}
  - {name: "3.0.15", evidence: read}
  - {name: "3.0.14", evidence: read}
  - {name: "3.0.13", evidence: read}
  - {name: "3.0.12", evidence: read}
  - {name: "3.0.11", evidence: read}
  - {name: "3.0.10", evidence: read}
  - {name: "3.0.9", evidence: read}
  - {name: "3.0.8", evidence: read}
  - {name: "3.0.7", evidence: read}

params:
  appImage: The operator's REGISTRY_APP_IMAGE
  uiImage: The operator's REGISTRY_UI_IMAGE
  syncImage: The operator's REGISTRY_GITOPS_SYNC_IMAGE
  consolePluginImage: The operator's REGISTRY_CONSOLE_PLUGIN_IMAGE

# The new release's image alone would not start with the old release's probes and variables.
skip:
  - if: >-
      !status.conditions.exists(c, c.type == 'OperatorError')
      && labelledVersion != null && runsOtherImage && operatorIsOtherRelease
    reason: the operator is of another release than the registry, and has yet to upgrade it

refuse:
  - if: auth.enabled && auth.tls == null
    reason: the operator fails on spec.app.auth without tls
  - if: auth.enabled && [auth.basicAuth, auth.authz].exists(part, part != null && part.enabled == null)
    reason: the operator fails on basicAuth or authz without enabled
  - if: auth.enabled && auth.basicAuth.enabled && auth.basicAuth.cacheExpiration == null
    reason: the operator fails on basicAuth without cacheExpiration
  - if: sql && sqlUrl != null && !sqlUrl.startsWith('jdbc:' + storageType + '://') && since('3.1.5')
    reason: the JDBC URL does not fit spec.app.storage.type
  - if: kafkaSasl && (kafkaAuth.enabled == null || (kafkaAuth.enabled && !isSet(kafkaAuth.clientIdRef.name)))
    reason: the operator fails on a Kafka clientSecretRef without enabled or without clientIdRef
  - if: size(javaWords.filter(word, word != '').distinct()) < size(javaWords.filter(word, word != ''))
    reason: the operator fails on an option that JAVA_OPTS_APPEND repeats
  # The CRD of an earlier release lacks these fields, so the templates need not ask for the release.
  - if: (spec.consolePlugin.enabled || (auth.enabled && auth.kubernetesAuth.enabled)) && !since('3.3.1')
    reason: consolePlugin and kubernetesAuth need release 3.3.1 of the operator
  - if: >-
      (storageType == 'gitops' || [spec.app, spec.ui].exists(part, part.autoscaling.enabled || securesIngress(part)))
      && !since('3.3.0')
    reason: gitops storage, autoscaling and an Ingress with TLS need release 3.3.0 of the operator
  - if: storageType == 'kubernetesops' && !since('3.2.1')
    reason: kubernetesops storage needs release 3.2.1 of the operator
  - if: (spec.app.searchIndex.enabled || kafkaAccess) && !since('3.2.0')
    reason: searchIndex and kafkaAccessSecretName need release 3.2.0 of the operator
  - if: spec.app.otel.enabled && !since('3.1.7')
    reason: otel needs release 3.1.7 of the operator
  - if: storageType == 'mysql' && !since('3.1.5')
    reason: mysql storage needs release 3.1.5 of the operator
  - if: spec.app.features.versionMutabilityEnabled && !since('3.1.2')
    reason: versionMutabilityEnabled needs release 3.1.2 of the operator
  - if: >-
      [spec.app, spec.ui].exists(part, size(part.ingress.annotations) > 0 || isSet(part.ingress.ingressClassName))
      && !since('3.0.9')
    reason: the annotations and the class of an Ingress need release 3.0.9 of the operator
  - if: "!ui && !since('3.0.8')"
    reason: turning the UI off needs release 3.0.8 of the operator

sensitive: [spec.app.sql.dataSource.password]

ignored:
  - path: spec.app.replicas
    if: spec.app.autoscaling.enabled
    reason: the autoscaler decides
  - path: spec.ui.replicas
    if: spec.ui.autoscaling.enabled
    reason: the autoscaler decides
  - path: spec.app.podTemplateSpec.spec.containers
    if: size(container(spec.app, 'apicurio-registry-app').env) > 0
    reason: spec.app.env replaces the env of the registry's container
  - path: spec.ui.podTemplateSpec.spec.containers
    if: size(container(spec.ui, 'apicurio-registry-ui').env) > 0
    reason: spec.ui.env replaces the env of the UI's container
  - path: spec.app.env
    if: spec.app.env.exists(e, e.name in ['JAVA_OPTS_APPEND', 'QUARKUS_HTTP_CORS_ORIGINS'] && e.valueFrom != null)
    reason: JAVA_OPTS_APPEND and QUARKUS_HTTP_CORS_ORIGINS cannot have valueFrom

exhaustive: [Deployment, Service, Ingress, NetworkPolicy, PodDisruptionBudget, HorizontalPodAutoscaler, ServiceAccount]

let:
  name: metadata.name
  versionOn(objects): objects.map(o, o.metadata.labels['app.kubernetes.io/version']).filter(v, v != null)[0]
  appDeployments: owned.filter(o, o.kind == 'Deployment' && o.metadata.name == name + '-app-deployment')
  labelledVersion: first(versionOn(appDeployments), versionOn(owned))
  registryIn(pod): pod.containers.filter(c, c.name == 'apicurio-registry-app')[0]
  runsOtherImage: >-
    appDeployments.exists(o, registryIn(o.spec.template.spec).image
    != first(registryIn(spec.app.podTemplateSpec.spec).image, params.appImage))
  # A vendor's build adds to the three numbers, and not in the same way in both places.
  numbers(version): "[0, 1, 2].map(i, version.replace('v', '', 1).split('-')[0].split('.')[i])"
  operatorIsOtherRelease: operator.version != null && numbers(operator.version) != numbers(labelledVersion)
  isSet(text): first(text) != null
  isOn(feature): first(feature.enabled, true)
  ui: isOn(spec.ui)
  auth: spec.app.auth
  authz: auth.authz
  storage: spec.app.storage
  container(part, called): part.podTemplateSpec.spec.containers.filter(c, c.name == called)[0]
  # The operator starts at the minimum. Once the autoscaler exists or pods run, any count may be its choice.
  mayBeScaled: >-
    owned.exists(o, o.kind == 'HorizontalPodAutoscaler' && o.spec.scaleTargetRef.name == live.metadata.name)
    || live.status.replicas > 0
  fewest(part): first(part.autoscaling.minReplicas, 1)
  replicas(part): >-
    !part.autoscaling.enabled ? first(part.replicas, 1) : mayBeScaled ? any(fewest(part)) : fewest(part)

  # The operator moves host, kafkasql and sql to their new places. A resource from git still has them.
  host(part): first(part.ingress.host, part.host)
  exposed(part): isOn(part.ingress) && host(part) != null
  securesIngress(part): first(part.ingress.tlsSecretName, part.ingress.tlsTermination) != null
  oldSource: spec.app.sql.dataSource
  storageType: >-
    storage.type != null ? storage.type
    : oldSource.password != null ? 'postgresql'
    : first(oldSource.url, oldSource.username) != null && !since('3.1.5') ? 'postgresql'
    : isSet(spec.app.kafkasql.bootstrapServers) ? 'kafkasql' : 'memory'

  source: storage.sql.dataSource
  sql: storageType in ['postgresql', 'mysql'] && (source != null || size(oldSource) > 0)
  sqlUrl: first(source.url, oldSource.url)
  sqlPassword: >-
    source.password == null && oldSource.password != null
    ? {'name': referenced(name + '-datasource-password-')} : source.password

  kafkaServers: first(storage.kafkasql.bootstrapServers, spec.app.kafkasql.bootstrapServers)
  kafkaAccess: storageType == 'kafkasql' && isSet(storage.kafkasql.kafkaAccessSecretName)
  kafka: storageType == 'kafkasql' && !kafkaAccess && kafkaServers != null
  kafkaTls: storage.kafkasql.tls
  kafkaAuth: storage.kafkasql.auth
  kafkaSsl: kafka && (hasTruststore(kafkaTls) || hasKeystore(kafkaTls))
  kafkaSasl: kafka && isSet(kafkaAuth.clientSecretRef.name)

  kubeops: storage.kubernetesops
  kubeopsIdName: "since('3.3.0') ? 'APICURIO_POLLING_STORAGE_ID' : 'APICURIO_KUBERNETESOPS_ID'"
  kubeopsPeriodName: "since('3.3.0') ? 'APICURIO_POLLING_STORAGE_POLL_PERIOD' : 'APICURIO_KUBERNETESOPS_REFRESH_EVERY'"
  hasAccount: storageType == 'kubernetesops' && since('3.3.0')
  git: storage.gitops
  gitops: storageType == 'gitops' && git != null
  pushed: gitops && git.mode == 'push'
  # The variables of each repository are numbered.
  repoNumbers: >-
    size(git.repos) > 10 ? unknown('the spec numbers at most 10 repositories')
    : [0, 1, 2, 3, 4, 5, 6, 7, 8, 9].filter(i, i < size(git.repos))
  repoDir(i): first(git.repos[i].dir, 'default')
  sshSecrets: >-
    [git.pull.sshKeys, git.pull.knownHosts, git.push.authorizedKeys, git.push.hostKey]
    .filter(ref, gitops && isSet(ref.name)).map(ref, ref.name).distinct()

  hasKeystore(tls): isSet(tls.keystoreSecretRef.name) && isSet(tls.keystorePasswordSecretRef.name)
  hasTruststore(tls): isSet(tls.truststoreSecretRef.name) && isSet(tls.truststorePasswordSecretRef.name)
  stores(tls): >-
    (hasTruststore(tls) ? [tls.truststoreSecretRef.name] : []) + (hasKeystore(tls) ? [tls.keystoreSecretRef.name] : [])
  storeSecrets: >-
    ((auth.enabled && hasTruststore(auth.tls) ? [auth.tls.truststoreSecretRef.name] : [])
    + stores(spec.app.tls) + (kafka ? stores(kafkaTls) : [])).distinct()
  # The container serves HTTPS only with a keystore, but any tls at all changes the Service and the policy.
  https: hasKeystore(spec.app.tls)
  # Health checks have had a port of their own since 3.2.0.
  hasManagementPort: since('3.2.0')
  probePort: "hasManagementPort ? 9000 : https ? 8443 : 8080"
  httpsPort: spec.app.tls != null
  httpPort: "!httpsPort || spec.app.tls.insecureRequests == 'enabled'"

  userValues(variable): spec.app.env.filter(e, e.name == variable && e.value != null).map(e, e.value)
  sorted(words, separator): >-
    '' in words ? unknown('the value has an empty item') : words.distinct().sort().join(separator)
  origins: >-
    size(userValues('QUARKUS_HTTP_CORS_ORIGINS')) > 0
    ? sorted(userValues('QUARKUS_HTTP_CORS_ORIGINS').join(',').split(','), ',')
    : host(spec.ui) != null ? 'http://' + host(spec.ui) + ',https://' + host(spec.ui) : '*'
  javaWords: last(userValues('JAVA_OPTS_APPEND')).split(' ')
  # Java prints 1 as 1.0, and small numbers with an exponent.
  javaDouble(number): >-
    number == int(number) ? string(int(number)) + '.0'
    : first(number, 0) < 0.001 ? unknown('Java writes this ratio with an exponent') : string(number)
  amount(duration): int(duration.substring(0, size(duration) - 1))
  minutes(duration): >-
    duration.matches('^[0-9]{1,9}s$') ? amount(duration) / 60
    : duration.matches('^[0-9]{1,9}m$') ? amount(duration)
    : duration.matches('^[0-9]{1,9}h$') ? amount(duration) * 60
    : unknown('the duration is not a whole number of seconds, minutes or hours')

  # The resource's env may choose the storage too. Told nothing, the registry uses an H2 database in memory.
  runningEnv(variable): last(registryIn(live.spec.template.spec).env.filter(e, e.name == variable))
  running(variable, usual): "runningEnv(variable) == null ? usual : runningEnv(variable).value"
  runningStorage: running('APICURIO_STORAGE_KIND', 'sql')
  runsInMemory: >-
    runningStorage == 'sql' && running('APICURIO_STORAGE_SQL_KIND', 'h2') == 'h2'
    && running('APICURIO_DATASOURCE_URL', 'jdbc:h2:').startsWith('jdbc:h2:')
  envPath(variable): "'spec.template.spec.containers[apicurio-registry-app].env[' + variable + ']'"

fragments:
  parts:
    - {id: app, asked: "${spec.app}", enabled: true}
    - {id: ui, asked: "${spec.ui}", enabled: "${ui}"}
  selector(id):
    app: ${name}
    app.kubernetes.io/name: apicurio-registry
    app.kubernetes.io/component: ${id}
    app.kubernetes.io/instance: ${name}
    app.kubernetes.io/part-of: apicurio-registry
  labels(id):
    $base: ${selector(id)}
    app.kubernetes.io/managed-by: apicurio-registry-operator
    app.kubernetes.io/version: ${any()}
  podMetadata(id, asked):
    labels: {$base: "${asked.podTemplateSpec.metadata.labels}", $overlay: "${labels(id)}"}
    annotations: ${asked.podTemplateSpec.metadata.annotations}

  sized(cpu, memory, maxCpu, maxMemory):
    requests: {cpu: "${cpu}", memory: "${memory}"}
    limits: {cpu: "${maxCpu}", memory: "${maxMemory}"}
  appProbe(path):
    httpGet: {path: "${path}", port: "${probePort}", scheme: "${https ? 'HTTPS' : 'HTTP'}"}
    initialDelaySeconds: "${https ? 15 : 0}"
    timeoutSeconds: "${https ? 5 : 1}"
  uiProbe: {httpGet: {path: /config.js, port: 8080}}
  pluginProbe(path):
    httpGet: {path: "${path}", port: 9443, scheme: HTTPS}
    initialDelaySeconds: 5
  syncProbe:
    $if: pushed
    $then: {tcpSocket: {port: 2222}, initialDelaySeconds: 5}
    $else: {exec: {command: [test, -d, "/repos/${repoDir(0)}/.git"]}, initialDelaySeconds: 5}
  # The resource's own ports and mounts win over the operator's of the same name.
  port(own, wanted, called, number):
    $if: wanted && !own.ports.exists(p, p.name == called)
    name: ${called}
    containerPort: ${number}
  reposMount(own):
    $if: gitops && !own.volumeMounts.exists(m, m.name == 'gitops-repos')
    name: gitops-repos
    mountPath: /repos
  secretMount(own, secret):
    $if: "!own.volumeMounts.exists(m, m.name == secret + '-volume')"
    name: ${secret}-volume
    mountPath: /etc/${secret}-volume
    readOnly: true
  utilization(resource, percent):
    type: Resource
    resource: {name: "${resource}", target: {type: Utilization, averageUtilization: "${percent}"}}

  ifSet(variable, value): {$if: isSet(value), name: "${variable}", value: "${string(value)}"}
  ifTrue(variable, flag): {$if: flag, name: "${variable}", value: "true"}
  fromSecret(variable, ref, usualKey):
    $if: isSet(ref.name)
    name: ${variable}
    valueFrom: {secretKeyRef: {name: "${ref.name}", key: "${first(ref.key, usualKey)}"}}
  fileOf(variable, ref, usualKey):
    $if: isSet(ref.name)
    name: ${variable}
    value: /etc/${ref.name}-volume/${first(ref.key, usualKey)}
  fromAccess(variable, key):
    name: ${variable}
    valueFrom:
      secretKeyRef:
        name: ${storage.kafkasql.kafkaAccessSecretName}
        key: ${key}
        optional: ${key != 'bootstrapServers'}

  appEnv:
    # The resource's variables come first, and win over those that follow.
    - $each: spec.app.env.filter(e, e.name != 'JAVA_OPTS_APPEND')
    - {name: QUARKUS_PROFILE, value: prod}
    - {name: QUARKUS_HTTP_ACCESS_LOG_ENABLED, value: "true"}
    - {name: QUARKUS_HTTP_INSECURE_REQUESTS, value: "${first(spec.app.tls.insecureRequests, 'enabled')}"}
    - ${ifTrue('APICURIO_REST_DELETION_ARTIFACT-VERSION_ENABLED', spec.app.features.resourceDeleteEnabled)}
    - ${ifTrue('APICURIO_REST_DELETION_ARTIFACT_ENABLED', spec.app.features.resourceDeleteEnabled)}
    - ${ifTrue('APICURIO_REST_DELETION_GROUP_ENABLED', spec.app.features.resourceDeleteEnabled)}
    - ${ifTrue('APICURIO_REST_MUTABILITY_ARTIFACT-VERSION-CONTENT_ENABLED', spec.app.features.versionMutabilityEnabled)}
    - $if: auth.enabled && hasTruststore(auth.tls)
      $then:
        - ${fileOf('QUARKUS_OIDC_TLS_TRUST_STORE_FILE', auth.tls.truststoreSecretRef, 'ca.p12')}
        - ${fromSecret('QUARKUS_OIDC_TLS_TRUST_STORE_PASSWORD', auth.tls.truststorePasswordSecretRef, 'ca.password')}
    - $if: auth.enabled && auth.kubernetesAuth.enabled
      name: APICURIO_AUTHN_MECHANISM_PRIORITY
      value: kubernetes,basic,proxy-header,oidc
    - $if: hasTruststore(spec.app.tls)
      $then:
        - ${fileOf('QUARKUS_TLS_TRUST_STORE_P12_PATH', spec.app.tls.truststoreSecretRef, 'ca.p12')}
        - ${fromSecret('QUARKUS_TLS_TRUST_STORE_P12_PASSWORD', spec.app.tls.truststorePasswordSecretRef, 'ca.password')}
    - $if: https
      $then:
        - ${fileOf('QUARKUS_TLS_KEY_STORE_P12_PATH', spec.app.tls.keystoreSecretRef, 'user.p12')}
        - ${fromSecret('QUARKUS_TLS_KEY_STORE_P12_PASSWORD', spec.app.tls.keystorePasswordSecretRef, 'user.password')}
    - {$if: spec.app.otel.enabled, $then: {$each: otelEnv(spec.app.otel)}}
    - {$if: spec.app.searchIndex.enabled, $then: {$each: searchEnv(spec.app.searchIndex)}}
    - {$if: sql, $then: {$each: sqlEnv}}
    - $if: sql && release == '3.3.0'
      $then:
        - {name: QUARKUS_DATASOURCE_H2_ACTIVE, value: "false"}
        - {name: QUARKUS_DATASOURCE_POSTGRESQL_ACTIVE, value: "${string(storageType == 'postgresql')}"}
        - {name: QUARKUS_DATASOURCE_MYSQL_ACTIVE, value: "${string(storageType == 'mysql')}"}
        - {name: QUARKUS_DATASOURCE_MSSQL_ACTIVE, value: "false"}
    - {$if: kafka, $then: {$each: kafkaEnv}}
    - {$if: kafkaAccess, $then: {$each: kafkaAccessEnv}}
    - {$if: storageType == 'kubernetesops' && kubeops != null, $then: {$each: kubeopsEnv}}
    - {$if: gitops, $then: {$each: gitopsEnv}}
    - $each: spec.app.env.filter(e, e.name != 'JAVA_OPTS_APPEND')
    # These win over the resource's.
    - {$if: auth.enabled, $then: {$each: authEnv}}
    - {name: QUARKUS_HTTP_CORS_ORIGINS, value: "${origins}"}
    - {$if: "javaWords.exists(word, word != '')", name: JAVA_OPTS_APPEND, value: "${sorted(javaWords, ' ')}"}
  otelEnv(otel):
    - {name: QUARKUS_OTEL_SDK_DISABLED, value: "false"}
    - ${ifSet('QUARKUS_OTEL_EXPORTER_OTLP_ENDPOINT', otel.endpoint)}
    - ${ifSet('QUARKUS_OTEL_EXPORTER_OTLP_PROTOCOL', otel.protocol)}
    - $if: otel.traceSamplingRatio != null
      $then:
        - {name: QUARKUS_OTEL_TRACES_SAMPLER, value: parentbased_traceidratio}
        - {name: QUARKUS_OTEL_TRACES_SAMPLER_ARG, value: "${javaDouble(otel.traceSamplingRatio)}"}
  searchEnv(index):
    - {name: APICURIO_FEATURES_EXPERIMENTAL_ENABLED, value: "true"}
    - {name: APICURIO_SEARCH_INDEX_ENABLED, value: "true"}
    - ${ifSet('QUARKUS_ELASTICSEARCH_HOSTS', index.hosts)}
    - ${ifSet('APICURIO_SEARCH_INDEX_ELASTICSEARCH_INDEX_NAME', index.indexName)}
    - ${ifSet('QUARKUS_ELASTICSEARCH_USERNAME', index.username)}
    - ${fromSecret('QUARKUS_ELASTICSEARCH_PASSWORD', index.password, 'password')}
  sqlEnv:
    - {name: APICURIO_STORAGE_KIND, value: sql}
    - {name: APICURIO_STORAGE_SQL_KIND, value: "${storageType}"}
    - {name: APICURIO_DATASOURCE_URL, value: "${sqlUrl}"}
    - {name: APICURIO_DATASOURCE_USERNAME, value: "${first(source.username, oldSource.username)}"}
    - ${fromSecret('APICURIO_DATASOURCE_PASSWORD', sqlPassword, 'password')}
  kafkaEnv:
    - {name: APICURIO_STORAGE_KIND, value: kafkasql}
    - {name: APICURIO_KAFKASQL_BOOTSTRAP_SERVERS, value: "${kafkaServers}"}
    - $if: hasTruststore(kafkaTls)
      $then:
        - {name: APICURIO_KAFKA_COMMON_SSL_TRUSTSTORE_TYPE, value: PKCS12}
        - ${fileOf('APICURIO_KAFKA_COMMON_SSL_TRUSTSTORE_LOCATION', kafkaTls.truststoreSecretRef, 'ca.p12')}
        - ${fromSecret('APICURIO_KAFKA_COMMON_SSL_TRUSTSTORE_PASSWORD', kafkaTls.truststorePasswordSecretRef, 'ca.password')}
    - $if: hasKeystore(kafkaTls)
      $then:
        - {name: APICURIO_KAFKA_COMMON_SSL_KEYSTORE_TYPE, value: PKCS12}
        - ${fileOf('APICURIO_KAFKA_COMMON_SSL_KEYSTORE_LOCATION', kafkaTls.keystoreSecretRef, 'user.p12')}
        - ${fromSecret('APICURIO_KAFKA_COMMON_SSL_KEYSTORE_PASSWORD', kafkaTls.keystorePasswordSecretRef, 'user.password')}
    - $if: kafkaSasl && kafkaAuth.enabled
      $then:
        - {name: APICURIO_KAFKASQL_SECURITY_SASL_ENABLED, value: "true"}
        - {name: APICURIO_KAFKASQL_SECURITY_SASL_MECHANISM, value: "${kafkaAuth.mechanism}"}
        - ${fromSecret('APICURIO_KAFKASQL_SECURITY_SASL_CLIENT_ID', kafkaAuth.clientIdRef, 'clientId')}
        - ${fromSecret('APICURIO_KAFKASQL_SECURITY_SASL_CLIENT_SECRET', kafkaAuth.clientSecretRef, 'clientSecret')}
        - {name: APICURIO_KAFKASQL_SECURITY_SASL_TOKEN_ENDPOINT, value: "${kafkaAuth.tokenEndpoint}"}
        - {name: APICURIO_KAFKASQL_SECURITY_SASL_LOGIN_CALLBACK_HANDLER_CLASS, value: "${kafkaAuth.loginHandlerClass}"}
    # A client secret chooses SASL even while auth is not enabled.
    - $if: kafkaSsl || kafkaSasl
      name: APICURIO_KAFKA_COMMON_SECURITY_PROTOCOL
      value: "${!kafkaSasl ? 'SSL' : kafkaSsl ? 'SASL_SSL' : 'SASL_PLAINTEXT'}"
  kafkaAccessEnv:
    - {name: APICURIO_STORAGE_KIND, value: kafkasql}
    - ${fromAccess('APICURIO_KAFKASQL_BOOTSTRAP_SERVERS', 'bootstrapServers')}
    - ${fromAccess('APICURIO_KAFKA_COMMON_SECURITY_PROTOCOL', 'security.protocol')}
    - {name: APICURIO_KAFKA_COMMON_SSL_TRUSTSTORE_TYPE, value: PEM}
    - ${fromAccess('APICURIO_KAFKA_COMMON_SSL_TRUSTSTORE_CERTIFICATES', 'ssl.truststore.crt')}
    - {name: APICURIO_KAFKA_COMMON_SSL_KEYSTORE_TYPE, value: PEM}
    - ${fromAccess('APICURIO_KAFKA_COMMON_SSL_KEYSTORE_CERTIFICATE_CHAIN', 'ssl.keystore.crt')}
    - ${fromAccess('APICURIO_KAFKA_COMMON_SSL_KEYSTORE_KEY', 'ssl.keystore.key')}
    - ${fromAccess('APICURIO_KAFKA_COMMON_SASL_JAAS_CONFIG', 'sasl.jaas.config')}
    - ${fromAccess('APICURIO_KAFKA_COMMON_SASL_MECHANISM', 'sasl.mechanism')}
  kubeopsEnv:
    - {name: APICURIO_STORAGE_KIND, value: kubernetesops}
    - {name: APICURIO_FEATURES_EXPERIMENTAL_ENABLED, value: "true"}
    - ${ifSet(kubeopsIdName, kubeops.registryId)}
    - ${ifSet('APICURIO_KUBERNETESOPS_NAMESPACE', kubeops.namespace)}
    - ${ifSet(kubeopsPeriodName, kubeops.refreshEvery)}
    - ${ifSet('APICURIO_KUBERNETESOPS_LABEL_REGISTRY_ID', kubeops.labelRegistryId)}
    - ${ifSet('APICURIO_KUBERNETESOPS_WATCH_ENABLED', kubeops.watchEnabled)}
    - ${ifSet('APICURIO_KUBERNETESOPS_WATCH_RECONNECT_DELAY', kubeops.watchReconnectDelay)}
  gitopsEnv:
    - {name: APICURIO_STORAGE_KIND, value: gitops}
    - {name: APICURIO_FEATURES_EXPERIMENTAL_ENABLED, value: "true"}
    - ${ifSet('APICURIO_POLLING_STORAGE_ID', git.registryId)}
    - {$each: repoNumbers, $as: i, name: "APICURIO_GITOPS_REPOS_${i}_DIR", value: "${repoDir(i)}"}
    - {$each: repoNumbers, $as: i, $then: "${ifSet('APICURIO_GITOPS_REPOS_' + string(i) + '_BRANCH', git.repos[i].branch)}"}
  authEnv:
    - {name: QUARKUS_OIDC_TENANT_ENABLED, value: "true"}
    - ${ifSet('QUARKUS_OIDC_CLIENT_ID', auth.appClientId)}
    - ${ifSet('APICURIO_UI_AUTH_OIDC_CLIENT_ID', auth.uiClientId)}
    - ${ifSet('APICURIO_UI_AUTH_OIDC_REDIRECT_URI', auth.redirectUri)}
    - ${ifSet('APICURIO_UI_AUTH_OIDC_LOGOUT_URL', auth.logoutUrl)}
    - ${ifSet('QUARKUS_OIDC_AUTH_SERVER_URL', auth.authServerUrl)}
    - ${ifTrue('APICURIO_AUTH_ANONYMOUS_READ_ACCESS_ENABLED', auth.anonymousReadsEnabled)}
    - $if: auth.basicAuth.enabled
      $then:
        - {name: APICURIO_AUTHN_BASIC_CLIENT_CREDENTIALS_ENABLED, value: "true"}
        - name: APICURIO_AUTHN_BASIC_CLIENT_CREDENTIALS_CACHE_EXPIRATION
          value: ${minutes(auth.basicAuth.cacheExpiration)}
    - {$if: auth.kubernetesAuth.enabled, $then: {$each: kubernetesAuthEnv(auth.kubernetesAuth)}}
    - ${ifSet('QUARKUS_OIDC_TLS_VERIFICATION', auth.tls.tlsVerificationType)}
    - {$if: authz.enabled, $then: {$each: authzEnv}}
  kubernetesAuthEnv(asked):
    - {name: APICURIO_AUTHN_KUBERNETES_ENABLED, value: "true"}
    - ${ifSet('APICURIO_AUTHN_KUBERNETES_API_AUDIENCES', asked.apiAudiences)}
    - ${ifSet('APICURIO_AUTHN_KUBERNETES_CACHE_EXPIRATION', asked.cacheExpiration)}
    - {$if: asked.groupMapping != null, name: APICURIO_AUTH_ROLE_SOURCE, value: kubernetes}
    - ${ifSet('APICURIO_AUTH_ROLE_SOURCE_KUBERNETES_GROUP_MAPPING_ADMIN', asked.groupMapping.adminGroups)}
    - ${ifSet('APICURIO_AUTH_ROLE_SOURCE_KUBERNETES_GROUP_MAPPING_DEVELOPER', asked.groupMapping.developerGroups)}
    - ${ifSet('APICURIO_AUTH_ROLE_SOURCE_KUBERNETES_GROUP_MAPPING_READONLY', asked.groupMapping.readOnlyGroups)}
  authzEnv:
    - {name: APICURIO_AUTH_ROLE_BASED_AUTHORIZATION, value: "true"}
    - ${ifTrue('APICURIO_AUTH_OWNER_ONLY_AUTHORIZATION_LIMIT_GROUP_ACCESS', authz.groupAccessEnabled)}
    - ${ifTrue('APICURIO_AUTH_OWNER_ONLY_AUTHORIZATION', authz.ownerOnlyEnabled)}
    - ${ifTrue('APICURIO_AUTH_AUTHENTICATED_READ_ACCESS_ENABLED', authz.readAccessEnabled)}
    - ${ifSet('APICURIO_AUTH_ROLE_SOURCE', authz.roles.source)}
    - ${ifSet('APICURIO_AUTH_ROLES_ADMIN', authz.roles.admin)}
    - ${ifSet('APICURIO_AUTH_ROLES_DEVELOPER', authz.roles.developer)}
    - ${ifSet('APICURIO_AUTH_ROLES_READONLY', authz.roles.readOnly)}
    - $if: authz.adminOverride.enabled
      $then:
        - {name: APICURIO_AUTH_ADMIN_OVERRIDE_ENABLED, value: "true"}
        - ${ifSet('APICURIO_AUTH_ADMIN_OVERRIDE_ROLE', authz.adminOverride.role)}
        - ${ifSet('APICURIO_AUTH_ADMIN_OVERRIDE_FROM', authz.adminOverride.from)}
        - ${ifSet('APICURIO_AUTH_ADMIN_OVERRIDE_TYPE', authz.adminOverride.type)}
        - ${ifSet('APICURIO_AUTH_ADMIN_OVERRIDE_CLAIM', authz.adminOverride.claimName)}
        - ${ifSet('APICURIO_AUTH_ADMIN_OVERRIDE_CLAIM_VALUE', authz.adminOverride.claimValue)}

  appContainer(own):
    $base: ${own}
    name: apicurio-registry-app
    image: ${first(own.image, params.appImage)}
    env: ${appEnv}
    ports:
      - $each: own.ports
      - ${port(own, !https, 'http', 8080)}
      - ${port(own, https, 'https', 8443)}
      - ${port(own, hasManagementPort, 'management', 9000)}
    resources: ${first(own.resources, sized('500m', '512Mi', '1', '1Gi'))}
    livenessProbe: ${first(own.livenessProbe, appProbe('/health/live'))}
    readinessProbe: ${first(own.readinessProbe, appProbe('/health/ready'))}
    volumeMounts:
      - $each: own.volumeMounts
      - {$each: storeSecrets, $as: secret, $then: "${secretMount(own, secret)}"}
      - ${reposMount(own)}
  syncContainer(own):
    $base: ${own}
    name: apicurio-registry-gitops-sync
    image: ${first(own.image, params.syncImage)}
    env:
      - {name: APICURIO_GITOPS_MODE, value: "${first(git.mode, 'pull')}"}
      - {$each: repoNumbers, $as: i, name: "APICURIO_GITOPS_REPOS_${i}_DIR", value: "${repoDir(i)}"}
      - {$each: repoNumbers, $as: i, $then: "${ifSet('APICURIO_GITOPS_REPOS_' + string(i) + '_URL', git.repos[i].url)}"}
      - {$each: repoNumbers, $as: i, $then: "${ifSet('APICURIO_GITOPS_REPOS_' + string(i) + '_BRANCH', git.repos[i].branch)}"}
      - ${fileOf('APICURIO_GITOPS_PULL_SSH_KEYS', git.pull.sshKeys, 'id_ed25519')}
      - ${fileOf('APICURIO_GITOPS_PULL_SSH_KNOWN_HOSTS', git.pull.knownHosts, 'known_hosts')}
      - ${fileOf('APICURIO_GITOPS_PUSH_SSH_AUTHORIZED_KEYS', git.push.authorizedKeys, 'authorized_keys')}
      - ${fileOf('APICURIO_GITOPS_PUSH_SSH_HOST_KEY', git.push.hostKey, 'ssh_host_key')}
      - $each: own.env
    ports:
      - $each: own.ports
      - ${port(own, pushed, 'ssh', 2222)}
    readinessProbe: ${first(own.readinessProbe, syncProbe)}
    volumeMounts:
      - $each: own.volumeMounts
      - ${reposMount(own)}
      - {$each: sshSecrets, $as: secret, $then: "${secretMount(own, secret)}"}
  uiContainer(own):
    $base: ${own}
    name: apicurio-registry-ui
    image: ${first(own.image, params.uiImage)}
    env:
      - $each: spec.ui.env
      # The scheme stays http under TLS.
      - {$if: exposed(spec.app), name: REGISTRY_API_URL, value: "http://${host(spec.app)}/apis/registry/v3"}
      - $each: spec.ui.env
    ports:
      - $each: own.ports
      - ${port(own, true, 'http', 8080)}
    resources: ${first(own.resources, sized('100m', '256Mi', '200m', '512Mi'))}
    livenessProbe: ${first(own.livenessProbe, uiProbe)}
    readinessProbe: ${first(own.readinessProbe, uiProbe)}
  # Private keys get the mode 0400, unless the Secret's first use was for something else.
  sshVolume(secret):
    name: ${secret}-volume
    secret:
      secretName: ${secret}
      defaultMode: >-
        ${secret == git.pull.sshKeys.name || !(secret in [git.pull.knownHosts.name, git.push.authorizedKeys.name])
          ? 256 : 420}

objects:
  - apiVersion: apps/v1
    kind: Deployment
    $restartLosesData: runsInMemory
    $dataLocation:
      - $if: "!runsInMemory"
        $then:
          - ${envPath('APICURIO_STORAGE_KIND')}
          - {$if: runningStorage == 'sql', $then: "${envPath('APICURIO_DATASOURCE_URL')}"}
          - {$if: runningStorage == 'kafkasql', $then: "${envPath('APICURIO_KAFKASQL_BOOTSTRAP_SERVERS')}"}
    metadata: {name: "${name}-app-deployment", labels: "${labels('app')}"}
    spec:
      replicas: ${replicas(spec.app)}
      selector: {matchLabels: "${selector('app')}"}
      template:
        metadata: ${podMetadata('app', spec.app)}
        spec:
          $base: ${spec.app.podTemplateSpec.spec}
          serviceAccountName: >-
            ${hasAccount ? name + '-kubeops'
              : first(spec.app.podTemplateSpec.spec.serviceAccountName, spec.app.podTemplateSpec.spec.serviceAccount)}
          containers:
            - $each: spec.app.podTemplateSpec.spec.containers
            - ${appContainer(container(spec.app, 'apicurio-registry-app'))}
            - {$if: gitops, $then: "${syncContainer(container(spec.app, 'apicurio-registry-gitops-sync'))}"}
          volumes:
            - {$each: sshSecrets, $as: secret, $then: "${sshVolume(secret)}"}
            - {$each: storeSecrets, $as: secret, name: "${secret}-volume", secret: {secretName: "${secret}"}}
            - {$if: gitops, name: gitops-repos, emptyDir: {}}
            - $each: spec.app.podTemplateSpec.spec.volumes

  - $if: ui
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: "${name}-ui-deployment", labels: "${labels('ui')}"}
    spec:
      replicas: ${replicas(spec.ui)}
      selector: {matchLabels: "${selector('ui')}"}
      template:
        metadata: ${podMetadata('ui', spec.ui)}
        spec:
          $base: ${spec.ui.podTemplateSpec.spec}
          serviceAccountName: >-
            ${first(spec.ui.podTemplateSpec.spec.serviceAccountName, spec.ui.podTemplateSpec.spec.serviceAccount)}
          containers:
            - $each: spec.ui.podTemplateSpec.spec.containers
            - ${uiContainer(container(spec.ui, 'apicurio-registry-ui'))}

  - $if: spec.consolePlugin.enabled
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: "${name}-console-plugin-deployment", labels: "${labels('console-plugin')}"}
    spec:
      replicas: 1
      selector: {matchLabels: "${selector('console-plugin')}"}
      template:
        metadata: {labels: "${labels('console-plugin')}"}
        spec:
          containers:
            - name: apicurio-registry-console-plugin
              image: ${params.consolePluginImage}
              env:
                - {name: REGISTRY_API_URL, value: "${name}-app-service.${metadata.namespace}.svc:8080"}
                - {name: QUARKUS_PROFILE, value: prod}
              ports: [{name: https, containerPort: 9443}]
              resources: ${sized('100m', '256Mi', '500m', '512Mi')}
              livenessProbe: ${pluginProbe('/q/health/live')}
              readinessProbe: ${pluginProbe('/q/health/ready')}
              volumeMounts: [{name: serving-cert, mountPath: /var/serving-cert, readOnly: true}]
          volumes: [{name: serving-cert, secret: {secretName: "${name}-console-plugin-cert"}}]

  - apiVersion: v1
    kind: Service
    metadata: {name: "${name}-app-service", labels: "${labels('app')}"}
    spec:
      selector: ${selector('app')}
      ports:
        - {$if: httpsPort, name: https, port: 443, targetPort: 8443}
        - {$if: httpPort, name: http, port: 8080, targetPort: "${httpsPort ? 8080 : 'http'}"}

  - $if: ui
    apiVersion: v1
    kind: Service
    metadata: {name: "${name}-ui-service", labels: "${labels('ui')}"}
    spec:
      selector: ${selector('ui')}
      ports: [{name: http, port: 8080, targetPort: http}]

  - $if: spec.consolePlugin.enabled
    apiVersion: v1
    kind: Service
    metadata:
      name: ${name}-console-plugin-service
      labels: ${labels('console-plugin')}
      annotations: {service.beta.openshift.io/serving-cert-secret-name: "${name}-console-plugin-cert"}
    spec:
      selector: ${selector('console-plugin')}
      ports: [{name: https, port: 9443, targetPort: https}]

  - $if: pushed
    apiVersion: v1
    kind: Service
    metadata: {name: "${name}-gitops-ssh-service", labels: "${labels('gitops-ssh')}"}
    spec:
      selector: ${selector('app')}
      ports: [{name: ssh, port: 2222}]
      publishNotReadyAddresses: true

  - $each: parts
    $as: part
    $if: part.enabled && exposed(part.asked)
    apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata:
      name: ${name}-${part.id}-ingress
      labels: ${labels(part.id)}
      annotations:
        $base: ${part.asked.ingress.annotations}
        route.openshift.io/termination: >-
          ${first(part.asked.ingress.tlsTermination, part.asked.ingress.annotations['route.openshift.io/termination'])}
    spec:
      # Without a class, the server may fill in the cluster's default.
      ingressClassName: ${first(part.asked.ingress.ingressClassName, any())}
      tls:
        - $if: securesIngress(part.asked)
          hosts: ["${host(part.asked)}"]
          secretName: ${part.asked.ingress.tlsSecretName}
      rules:
        - host: ${host(part.asked)}
          http:
            paths:
              - path: /
                pathType: Prefix
                backend:
                  service:
                    name: ${name}-${part.id}-service
                    port: {name: "${part.id == 'app' && https && since('3.3.0') ? 'https' : 'http'}"}

  - $if: isOn(spec.app.networkPolicy)
    apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata: {name: "${name}-app-networkpolicy", labels: "${labels('app')}"}
    spec:
      podSelector: {matchLabels: "${selector('app')}"}
      policyTypes: [Ingress]
      ingress:
        - {$if: httpPort, ports: [{port: 8080}]}
        - {$if: httpsPort, ports: [{port: 8443}]}
        - {$if: hasManagementPort, ports: [{port: 9000}]}
        - {$if: pushed, ports: [{port: 2222}]}

  - $if: ui && isOn(spec.ui.networkPolicy)
    apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata: {name: "${name}-ui-networkpolicy", labels: "${labels('ui')}"}
    spec:
      podSelector: {matchLabels: "${selector('ui')}"}
      policyTypes: [Ingress]
      ingress: [{ports: [{port: 8080}]}]

  - $if: >-
      isOn(spec.app.podDisruptionBudget)
      && (spec.app.replicas > 1 || (spec.app.autoscaling.enabled && spec.app.autoscaling.maxReplicas > 1))
    apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: "${name}-app-poddisruptionbudget", labels: "${labels('app')}"}
    spec:
      selector: {matchLabels: "${selector('app')}"}
      maxUnavailable: 1

  - $if: ui && isOn(spec.ui.podDisruptionBudget)
    apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: "${name}-ui-poddisruptionbudget", labels: "${labels('ui')}"}
    spec:
      selector: {matchLabels: "${selector('ui')}"}
      minAvailable: 1

  - $each: parts
    $as: part
    $if: part.enabled && part.asked.autoscaling.enabled
    apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: {name: "${name}-${part.id}-horizontalpodautoscaler", labels: "${labels(part.id)}"}
    spec:
      scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: "${name}-${part.id}-deployment"}
      minReplicas: ${fewest(part.asked)}
      maxReplicas: ${first(part.asked.autoscaling.maxReplicas, fewest(part.asked))}
      metrics:
        - ${utilization('cpu', first(part.asked.autoscaling.targetCPUUtilizationPercentage, 80))}
        - $if: part.asked.autoscaling.targetMemoryUtilizationPercentage != null
          $then: ${utilization('memory', part.asked.autoscaling.targetMemoryUtilizationPercentage)}

  - $if: hasAccount
    apiVersion: v1
    kind: ServiceAccount
    metadata: {name: "${name}-kubeops"}
