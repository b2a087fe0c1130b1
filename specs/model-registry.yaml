# The spec checks the Deployment, the Service and the proxy's ConfigMap. If the operator generates a database,
# it also checks the database's Deployment, Service, NetworkPolicy, claim and Secret. Another host, port or
# name of the database leaves the data behind. A resource is blocked while its condition `Available` reports
# an "unexpected reconcile error" (read in its source, not run).
#
# The default images and the domain come from the operator's Deployment. The main branch has renamed the
# variables for the images of the registry, `kube-rbac-proxy` and PostgreSQL, so give those with `--set`
# there.
#
# No object shows the operator's version, so the spec tells releases apart by what they derive. If the tag of
# the operator's image names another release, that one is not verified. Only the main branch was run, and the
# releases were read in their source.
# Each line says how a release differs from the one above it:
# - v0.3.14, main: The newest.
# - v0.3.7 to v0.3.10: A generated database has a rolling update, not `Recreate`. Either is accepted. With no
#   such database, the report names v0.3.14.
# - `stable-2.x`: The proxy is `oauth-proxy`, the selector has two labels, only cpu and memory are copied from
#   `rest.resources`, and no database is generated.
#
# Before v0.3.7 a generated database has no NetworkPolicy. The spec recognises those releases by their
# selector, or by the tag of the default image in `status.specDefaults`. If nothing shows the release, a
# missing policy is unchecked. A registry from before v0.2.20, which runs an ML Metadata server, is skipped.
#
# The operator's faults:
# - The operator leaves all of a generated database's objects behind when the resource stops asking for one.
# - If the resource has neither `postgres` nor `mysql`, the operator derives nothing and leaves the existing
#   objects alone. Such a resource is reported as blocked.
# - If `rest.image` is from `quay.io/opendatahub/model-registry`, the operator may erase it from the resource,
#   along with `rest.resources`. So in a resource from git that sets both, they are unchecked.
#
# On OpenShift, v0.3.14 writes `kubeRBACProxy` into every resource that has no proxy (read in its source, not
# run). For a resource from git, the spec accepts a proxy if the Service has its port and a certificate that
# OpenShift signed.
#
# A resource may be `v1beta1` or, from its source, `v1alpha1`. The operator replaces the `istio` of a
# `v1alpha1` resource with a proxy. The spec checks that proxy, and no object of Istio, so what `istio`
# decides has no patch. If you export a resource from a cluster as `v1alpha1`, it lacks `kubeRBACProxy` and
# `postgres.image`, so what they decide is unchecked.
#
# The spec does not check service accounts and roles, the size of the claim, pull policies, the cookie Secret
# of `oauth-proxy`, the `app.kubernetes.io/instance` label of the proxy's ConfigMap, the registry's address
# when it is behind a gateway, or the Routes and NetworkPolicy that the operator adds on OpenShift.

specdrift: 1
name: model-registry
description: Open Data Hub model registry operator (opendatahub-io/model-registry-operator)
verified: [08f64eb]
trustOperator: true
resource:
  group: modelregistry.opendatahub.io
  kind: ModelRegistry
  plural: modelregistries
  versions: [v1beta1, v1alpha1]
managers: [manager]
readyCondition: Available
# Only the message tells a failure of the operator from pods that are not ready.
errorConditions:
  - {type: Available, status: "False", if: "condition.message.startsWith('unexpected reconcile error')"}

# The variables are those of the releases. The main branch has renamed all but two.
operator:
  name: model-registry-operator-controller-manager
  image: model-registry-operator
  params:
    restImage: REST_IMAGE
    proxyImage: KUBE_RBAC_PROXY_IMAGE
    oauthProxyImage: OAUTH_PROXY_IMAGE
    postgresImage: POSTGRES_IMAGE
    domain: DEFAULT_DOMAIN

# No object shows a version. A release whose condition is false cannot be told from its neighbour,
# and is reported under that one's name.
version: operator.version
releases:
  - {name: main, versions: [v0.3.14], evidence: run, if: "false"}
  # It began to stop a generated database before it starts the new one.
  - name: v0.3.14
    evidence: read
    if: "!early && (dbDeployment == null || dbDeployment.spec.strategy.type == 'Recreate')"
  - {name: v0.3.10, versions: [v0.3.10, v0.3.9, v0.3.8, v0.3.7], evidence: read, if: "!early"}
  - {name: v0.3.9, evidence: read, if: "false"}
  - {name: v0.3.8, evidence: read, if: "false"}
  - {name: v0.3.7, evidence: read, if: "false"}
  - {name: stable-2.x, evidence: read, if: "oauth && !generated"}

params:
  restImage: The operator's default image of the registry
  proxyImage: The operator's default image of kube-rbac-proxy
  oauthProxyImage: The operator's default image of oauth-proxy, in stable-2.x
  postgresImage: The operator's default image of a generated database
  domain: The operator's DEFAULT_DOMAIN

skip:
  - if: runs('grpc-container') && liveContainers.exists(c, c.args.exists(a, a.startsWith('--mlmd-')))
    reason: its operator is older than v0.2.20 and runs an ML Metadata server, which the spec does not describe

refuse:
  - if: spec.postgres == null && spec.mysql == null
    reason: the operator derives nothing without spec.postgres or spec.mysql
  - if: "!postgres && first(spec.mysql.host) == null"
    reason: the operator derives nothing without spec.mysql.host

# The CRD and the operator fill some of these in, so only a changed value gets a note.
ignored:
  - {path: spec.grpc, if: "first(spec.grpc.image, spec.grpc.resources) != null || first(spec.grpc.port, 9090) != 9090"}
  - spec.enable_database_upgrade
  - spec.downgrade_db_schema_version
  - {path: spec.postgres.skipDBCreation, if: spec.postgres.skipDBCreation}
  - {path: spec.mysql.skipDBCreation, if: spec.mysql.skipDBCreation}
  - path: spec.rest.serviceRoute
    if: spec.rest.serviceRoute == 'enabled'
    reason: it makes a Route on OpenShift, which is not checked
  - spec.rest.resources.claims
  - {path: spec.postgres.image, if: "!generated", reason: it needs generateDeployment}
  - {path: spec.postgres.hostAddress, if: first(spec.postgres.host) != null, reason: host wins}
  - {path: spec.mysql, if: postgres, reason: spec.postgres wins}
  - {path: spec.oauthProxy.image, if: "!oauth", reason: the operator drops it when it moves to kubeRBACProxy}
  - {path: spec.oauthProxy, if: spec.istio != null, reason: spec.istio wins}

unchecked:
  - path: spec.istio
    reason: the operator puts a proxy in its place, which is checked; no object of Istio is

# On OpenShift there are Routes and another NetworkPolicy.
exhaustive: [Deployment, Service, PersistentVolumeClaim]

let:
  name: metadata.name
  dbName: name + '-postgres'
  ownedObject(kind, called): owned.filter(o, o.kind == kind && o.metadata.name == called)[0]
  deployment: ownedObject('Deployment', name)
  dbDeployment: ownedObject('Deployment', dbName)
  dbPolicy: ownedObject('NetworkPolicy', dbName)
  service: ownedObject('Service', name)
  liveContainers: deployment.spec.template.spec.containers
  runs(container): liveContainers.exists(c, c.name == container)
  # Nobody can edit a Deployment's selector, so it tells stable-2.x from the later releases.
  liveSelector: first(deployment.spec.selector.matchLabels, service.spec.selector)
  shortSelector: liveSelector.app != null && liveSelector['app.kubernetes.io/name'] == null
  # Before v0.3.7. The status names the operator's default image, whose tag may be its release.
  early: >-
    shortSelector
    || [3, 4, 5, 6].exists(n, status.specDefaults.contains('/model-registry:v0.3.' + string(n) + '"'))
  hasPolicies: >-
    dbDeployment == null || dbDeployment.spec.strategy.type == 'Recreate' || operator.version != null
    || status.specDefaults.contains('/model-registry:v') || dbPolicy != null
    || unknown('nothing shows whether the release is older than v0.3.7, and makes no policy')
  # A cluster that serves a resource as v1alpha1 leaves out kubeRBACProxy and generateDeployment.
  hidesFields: apiVersion.endsWith('/v1alpha1') && metadata.uid != null

  postgres: spec.postgres != null
  mysql: "postgres ? null : spec.mysql"
  generated: >-
    hidesFields ? postgres && first(spec.postgres.host, spec.postgres.hostAddress) == null
    : spec.postgres.generateDeployment
  type: "postgres ? 'postgres' : 'mysql'"
  db: "generated ? generatedLogin : postgres ? spec.postgres : spec.mysql"
  passwordName: type.upperAscii() + '_PASSWORD'
  password: "db.passwordSecret == null ? '' : ':$(' + passwordName + ')'"
  sslMode: "generated ? '' : '?sslmode=' + first(db.sslMode, 'disable')"
  dbAddress: >-
    (postgres ? first(db.host, db.hostAddress) + ':' + string(first(db.port, 5432))
    : 'tcp(' + db.host + ':' + string(first(db.port, 3306)) + ')') + '/' + db.database
  runningDsn: liveContainers.filter(c, c.name == 'rest-container')[0].args.filter(a, a.startsWith('--embedmd-database-dsn='))[0]
  usesOtherDatabase: runningDsn != null && last(runningDsn.split('?')[0].split('@')) != dbAddress
  rootCert: first(db.sslRootCertificateConfigMap, db.sslRootCertificateSecret)
  rootsMap: first(mysql.sslRootCertificatesConfigMapName)
  roots: first(rootsMap, mysql.sslRootCertificatesSecretName)

  restPort: first(spec.rest.port, 8080)
  # stable-2.x runs oauth-proxy, and has no field kubeRBACProxy.
  oauth: spec.kubeRBACProxy == null && shortSelector && !runs('kube-rbac-proxy')
  cookieInArgs: liveContainers.exists(c, c.args.exists(a, a.startsWith('--cookie-secret=')))
  proxyName: "oauth ? 'oauth-proxy' : 'kube-rbac-proxy'"
  # On OpenShift, which signs the Service's certificate, v0.3.14 adds a proxy to every resource.
  # A resource from git lacks it.
  proxyWasAdded: >-
    metadata.uid == null && !oauth && service.spec.ports.exists(p, p.name == 'https-api')
    && service.metadata.annotations['service.beta.openshift.io/serving-cert-signed-by'] != null
  hiddenProxy: unknown('v1alpha1 does not show kubeRBACProxy; export the resource as v1beta1')
  proxy: >-
    spec.istio != null ? proxyForIstio(spec.istio.gateway)
    : first(spec.kubeRBACProxy, spec.oauthProxy, hidesFields && !oauth ? hiddenProxy : proxyWasAdded ? {} : null)
  proxied: proxy != null
  proxyPort: first(proxy.port, 8443)
  servingCert: name + '-' + proxyName
  certKey: first(proxy.tlsCertificateSecret.key, 'tls.crt')
  privateKey: first(proxy.tlsKeySecret.key, 'tls.key')
  proxyConfig: name + '-kube-rbac-proxy-config'
  behindGateway: service.metadata.annotations['routing.opendatahub.io/external-address-rest'].contains('/')

  # The operator may erase both from a new resource, so one from git does not tell what runs.
  mayBeErased: >-
    metadata.uid == null && spec.rest.resources != null
    && spec.rest.image.startsWith('quay.io/opendatahub/model-registry:')
  rest: "mayBeErased ? unknown('the operator may erase rest.image and rest.resources') : spec.rest"
  askedResources: first(rest.resources, usualResources)
  restResources: "oauth ? cpuAndMemory(askedResources) : askedResources"

fragments:
  proxyForIstio(gateway):
    serviceRoute: "${gateway == null || gateway.rest.gatewayRoute == 'disabled' ? 'disabled' : 'enabled'}"
    domain: ${gateway.domain}
    routePort: "${gateway.rest.tls == null ? null : gateway.rest.port}"
  # stable-2.x copies only cpu and memory. It writes 0 for what is unset, except for a cpu limit.
  cpuAndMemory(resources):
    requests:
      $if: size(resources.requests) > 0
      cpu: ${first(resources.requests.cpu, '0')}
      memory: ${first(resources.requests.memory, '0')}
    limits:
      $if: size(resources.limits) > 0
      cpu: {$if: "quantity(string(first(resources.limits.cpu, '0'))) > 0.0", $then: "${resources.limits.cpu}"}
      memory: ${first(resources.limits.memory, '0')}
  generatedLogin:
    host: ${dbName}
    username: modelregistry
    database: model_registry
    passwordSecret: {name: "${dbName}-credentials", key: password}
  labels(instance, component, part):
    app: ${instance}
    component: ${component}
    app.kubernetes.io/name: ${instance}
    app.kubernetes.io/instance: ${instance}
    app.kubernetes.io/component: ${part}
    app.kubernetes.io/part-of: model-registry
    app.kubernetes.io/created-by: model-registry-operator
    app.kubernetes.io/managed-by: model-registry-operator
  mainLabels: ${labels(name, 'model-registry', 'model-registry')}
  dbLabels: ${labels(dbName, 'model-registry-postgres', 'database')}
  podLabels(instance):
    app: ${name}
    component: model-registry
    app.kubernetes.io/name: {$if: "!shortSelector", $then: "${instance}"}
  annotations: {banzaicloud.com/last-applied: "${any()}"}
  podSecurity: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
  containerSecurity: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
  usualResources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 256Mi}
  restProbe(path, delay):
    httpGet: {path: "${path}", port: http-api}
    initialDelaySeconds: ${delay}
    timeoutSeconds: 5
  proxyProbe(path, port, delay):
    httpGet: {path: "${path}", port: "${port}", scheme: HTTPS}
    initialDelaySeconds: ${delay}
    periodSeconds: 5
  fromSecret(variable, secret, key):
    name: ${variable}
    valueFrom: {secretKeyRef: {name: "${secret}", key: "${key}"}}
  privateVolume(volume, source, isConfigMap):
    name: ${volume}
    configMap: {$if: isConfigMap, name: "${source}", defaultMode: 384}
    secret: {$if: "!isConfigMap", secretName: "${source}", defaultMode: 384}
  sslMount(part): {name: "${type}-ssl-${part}", mountPath: "/etc/${type}_ssl_${part}", readOnly: true}

objects:
  - apiVersion: apps/v1
    kind: Deployment
    # The arguments are compared as one, and most changes to them leave the data where it is.
    $dataLocation:
      - {$if: usesOtherDatabase, $then: "spec.template.spec.containers[rest-container].args"}
    metadata: {name: "${name}", labels: "${mainLabels}", annotations: "${annotations}"}
    spec:
      replicas: 1
      revisionHistoryLimit: 0
      selector: {matchLabels: "${podLabels(name)}"}
      template:
        metadata:
          labels: ${podLabels(name)}
          annotations: {openshift.io/required-scc: restricted-v2}
        spec:
          serviceAccountName: ${name}
          securityContext: ${podSecurity}
          containers:
            - name: rest-container
              image: ${first(rest.image, params.restImage)}
              imagePullPolicy: ${any()}
              command: [/model-registry, proxy]
              args:
                - --hostname=0.0.0.0
                - --port=${restPort}
                - --embedmd-database-type=${type}
                - $if: postgres
                  $then: --embedmd-database-dsn=postgresql://${db.username}${password}@${dbAddress}${sslMode}
                  $else: --embedmd-database-dsn=${db.username}${password}@${dbAddress}?charset=utf8mb4
                - $if: db.sslCertificateSecret != null
                  $then: --embedmd-database-ssl-cert=/etc/${type}_ssl_cert/${db.sslCertificateSecret.key}
                - $if: db.sslKeySecret != null
                  $then: --embedmd-database-ssl-key=/etc/${type}_ssl_key/${db.sslKeySecret.key}
                - $if: rootCert != null
                  $then: --embedmd-database-ssl-root-cert=/etc/${type}_ssl_rootcert/${rootCert.key}
                - $if: roots != null
                  $then: --embedmd-database-ssl-ca=/etc/mysql_ssl_rootcerts/
                - $if: mysql.sslCipher != null
                  $then: --embedmd-database-ssl-cipher=${mysql.sslCipher}
                - $if: mysql.verifyServerCert != null
                  $then: --embedmd-database-ssl-verify-server-cert=${mysql.verifyServerCert}
              ports: [{name: http-api, containerPort: "${restPort}"}]
              env:
                - $if: db.passwordSecret != null
                  $then: ${fromSecret(passwordName, db.passwordSecret.name, db.passwordSecret.key)}
                - $if: postgres && db.sslPasswordSecret != null
                  $then: ${fromSecret('POSTGRES_SSLPASSWORD', db.sslPasswordSecret.name, db.sslPasswordSecret.key)}
              resources: {requests: "${restResources.requests}", limits: "${restResources.limits}"}
              volumeMounts:
                - {$if: db.sslCertificateSecret != null, $then: "${sslMount('cert')}"}
                - {$if: db.sslKeySecret != null, $then: "${sslMount('key')}"}
                - {$if: rootCert != null, $then: "${sslMount('rootcert')}"}
                - {$if: roots != null, $then: "${sslMount('rootcerts')}"}
              livenessProbe: ${restProbe('/readyz/isDirty', 30)}
              readinessProbe: ${restProbe('/readyz/health', 5)}
              startupProbe: {$base: "${restProbe('/readyz/isDirty', 10)}", periodSeconds: 5, failureThreshold: 6}
              securityContext: ${containerSecurity}
            - $if: proxied && !oauth
              name: kube-rbac-proxy
              image: ${first(spec.kubeRBACProxy.image, params.proxyImage)}
              imagePullPolicy: ${any()}
              args:
                - --secure-listen-address=0.0.0.0:${proxyPort}
                - --upstream=http://127.0.0.1:${restPort}/
                - --proxy-endpoints-port=8888
                - --logtostderr=true
                - --v=0
                - --config-file=/etc/kube-rbac-proxy/config-file.yaml
                - --tls-cert-file=/etc/tls/private-cert/${certKey}
                - --tls-private-key-file=/etc/tls/private-key/${privateKey}
              ports:
                - {name: https-proxy, containerPort: "${proxyPort}"}
                - {name: proxy-healthz, containerPort: 8888}
              resources: ${usualResources}
              volumeMounts:
                - {name: kube-rbac-proxy-cert, mountPath: /etc/tls/private-cert}
                - {name: kube-rbac-proxy-key, mountPath: /etc/tls/private-key}
                - {name: kube-rbac-proxy-config, mountPath: /etc/kube-rbac-proxy}
              livenessProbe: ${proxyProbe('/healthz', 'proxy-healthz', 30)}
              readinessProbe: ${proxyProbe('/healthz', 'proxy-healthz', 5)}
            - $if: proxied && oauth
              name: oauth-proxy
              image: ${first(proxy.image, params.oauthProxyImage)}
              imagePullPolicy: ${any()}
              args:
                - --https-address=:${proxyPort}
                - --provider=openshift
                - --openshift-service-account=${name}
                - --upstream=http://localhost:${restPort}
                - --tls-cert=/etc/tls/private-cert/${certKey}
                - --tls-key=/etc/tls/private-key/${privateKey}
                - --cookie-secret-file=/cookie-secret/cookie-secret.txt
                - --cookie-name=_${name}_oauth_proxy
                - --openshift-delegate-urls={"/":{"group":"","resource":"services","verb":"get","name":"${name}","namespace":"${metadata.namespace}"}}
                - --skip-auth-regex='(^/metrics|^/oauth/healthz)'
              # The operator declares this port whichever one the proxy listens on.
              ports: [{name: oauth2-proxy, containerPort: 8443}]
              resources: ${usualResources}
              volumeMounts:
                - {name: oauth-proxy-cert, mountPath: /etc/tls/private-cert}
                - {name: oauth-proxy-key, mountPath: /etc/tls/private-key}
                - {name: oauth-proxy-cookie-secret, mountPath: /cookie-secret}
              livenessProbe: ${proxyProbe('/oauth/healthz', 'oauth2-proxy', 30)}
              readinessProbe: ${proxyProbe('/oauth/healthz', 'oauth2-proxy', 5)}
          volumes:
            - $if: db.sslCertificateSecret != null
              $then: ${privateVolume(type + '-ssl-cert', db.sslCertificateSecret.name, false)}
            - $if: db.sslKeySecret != null
              $then: ${privateVolume(type + '-ssl-key', db.sslKeySecret.name, false)}
            - $if: rootCert != null
              $then: ${privateVolume(type + '-ssl-rootcert', rootCert.name, db.sslRootCertificateConfigMap != null)}
            - $if: roots != null
              $then: ${privateVolume('mysql-ssl-rootcerts', roots, rootsMap != null)}
            - $if: proxied
              $then:
                - ${privateVolume(proxyName + '-cert', first(proxy.tlsCertificateSecret.name, servingCert), false)}
                - ${privateVolume(proxyName + '-key', first(proxy.tlsKeySecret.name, servingCert), false)}
            - {$if: proxied && !oauth, name: kube-rbac-proxy-config, configMap: {name: "${proxyConfig}"}}
            # Before v0.2.22, the cookie's secret was an argument.
            - $if: proxied && oauth && !cookieInArgs
              $then: ${privateVolume('oauth-proxy-cookie-secret', name + '-oauth-cookie-secret', false)}

  - apiVersion: v1
    kind: Service
    metadata:
      name: ${name}
      labels: ${mainLabels}
      annotations:
        $base: ${annotations}
        openshift.io/display-name: ${metadata.annotations['openshift.io/display-name']}
        openshift.io/description: ${metadata.annotations['openshift.io/description']}
        service.beta.openshift.io/serving-cert-secret-name:
          $if: proxied && proxy.tlsCertificateSecret == null
          $then: ${servingCert}
        routing.opendatahub.io/external-address-rest:
          $if: >-
            proxied && (behindGateway ? unknown('the address is that of the gateway of the operator')
            : first(proxy.serviceRoute, 'enabled') == 'enabled')
          $then: ${name}-rest.${first(proxy.domain, params.domain)}:${first(proxy.routePort, 443)}
    spec:
      selector: ${podLabels(name)}
      ports:
        - $if: proxied
          $then: {name: https-api, appProtocol: https, port: "${proxyPort}"}
          $else: {name: http-api, appProtocol: http, port: "${restPort}"}

  - $if: proxied && !oauth
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: ${proxyConfig}
      # Before v0.3.14 this label held the ConfigMap's own name, and an upgrade does not rewrite it.
      labels: {$base: "${mainLabels}", app.kubernetes.io/instance: "${any(name)}"}
      annotations: ${annotations}
    data:
      config-file.yaml: |
        authorization:
          resourceAttributes:
            apiVersion: v1
            resource: services
            verb: get
            namespace: ${metadata.namespace}
            name: ${name}

  - $if: generated
    apiVersion: apps/v1
    kind: Deployment
    $restartLosesData: live.spec.template.spec.volumes.exists(v, v.name == 'postgres-storage' && v.emptyDir != null)
    metadata: {name: "${dbName}", labels: "${dbLabels}", annotations: "${annotations}"}
    spec:
      replicas: 1
      strategy: {$if: since('v0.3.14'), type: Recreate}
      selector: {matchLabels: "${podLabels(dbName)}"}
      template:
        metadata: {labels: "${podLabels(dbName)}"}
        spec:
          securityContext: ${podSecurity}
          containers:
            - name: postgres
              image: "${hidesFields ? unknown('v1alpha1 does not show postgres.image') : first(spec.postgres.image, params.postgresImage)}"
              imagePullPolicy: ${any()}
              ports: [{containerPort: 5432}]
              env:
                - {name: POSTGRESQL_DATABASE, value: model_registry}
                - ${fromSecret('POSTGRESQL_USER', dbName + '-credentials', 'username')}
                - ${fromSecret('POSTGRESQL_PASSWORD', dbName + '-credentials', 'password')}
              resources:
                requests: {cpu: 250m, memory: 256Mi}
                limits: {cpu: 500m, memory: 512Mi}
              volumeMounts: [{name: postgres-storage, mountPath: /var/lib/pgsql/data}]
              livenessProbe:
                exec: {command: [/usr/libexec/check-container, --live]}
                initialDelaySeconds: 30
                timeoutSeconds: 5
              readinessProbe:
                exec: {command: [/usr/libexec/check-container]}
                initialDelaySeconds: 5
                timeoutSeconds: 5
              securityContext: ${containerSecurity}
          volumes:
            - {name: postgres-storage, persistentVolumeClaim: {claimName: "${dbName}-storage"}}

  - $if: generated
    apiVersion: v1
    kind: Service
    metadata: {name: "${dbName}", labels: "${dbLabels}", annotations: "${annotations}"}
    spec:
      selector: {app: "${name}", app.kubernetes.io/name: "${dbName}"}
      ports: [{port: 5432}]

  - $if: generated && !early && hasPolicies
    apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata: {name: "${dbName}", labels: "${dbLabels}", annotations: "${annotations}"}
    spec:
      podSelector: {matchLabels: "${podLabels(dbName)}"}
      policyTypes: [Ingress]
      ingress:
        - ports: [{port: 5432}]
          from: [{podSelector: {matchLabels: "${podLabels(name)}"}}]

  - $if: generated
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: "${dbName}-storage", labels: "${dbLabels}", annotations: "${annotations}"}
    spec:
      accessModes: [ReadWriteOnce]
      # The resource has no field for the size, so a claim that was grown is fine.
      resources: {requests: {storage: "${any('5Gi')}"}}

  - $if: generated
    apiVersion: v1
    kind: Secret
    metadata: {name: "${dbName}-credentials", annotations: "${annotations}"}
