specdrift: 1
name: model-registry
description: Open Data Hub model registry operator (opendatahub-io/model-registry-operator)
verified: [08f64eb]
trustOperator: true
resource:
  group: modelregistry.opendatahub.io
  kind: ModelRegistry
  plural: modelregistries
  versions: [v1beta1]
managers: [manager]

params:
  restImage: The operator's default image of the registry
  proxyImage: The operator's default image of kube-rbac-proxy
  postgresImage: The operator's default image of a generated database
  domain: The operator's DEFAULT_DOMAIN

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
  - {path: spec.oauthProxy.image, reason: the operator drops it when it moves to kubeRBACProxy}

# On OpenShift there are Routes and another NetworkPolicy.
exhaustive: [Deployment, Service, PersistentVolumeClaim]

let:
  name: metadata.name
  dbName: name + '-postgres'
  postgres: spec.postgres != null
  mysql: "postgres ? null : spec.mysql"
  generated: spec.postgres.generateDeployment
  type: "postgres ? 'postgres' : 'mysql'"
  db: "generated ? generatedLogin : postgres ? spec.postgres : spec.mysql"
  passwordName: type.upperAscii() + '_PASSWORD'
  password: "db.passwordSecret == null ? '' : ':$(' + passwordName + ')'"
  sslMode: "generated ? '' : '?sslmode=' + first(db.sslMode, 'disable')"
  rootCert: first(db.sslRootCertificateConfigMap, db.sslRootCertificateSecret)
  rootsMap: first(mysql.sslRootCertificatesConfigMapName)
  roots: first(rootsMap, mysql.sslRootCertificatesSecretName)

  restPort: first(spec.rest.port, 8080)
  # OpenShift signs the Service's certificate, and there the operator gives every resource a proxy.
  service: owned.filter(o, o.kind == 'Service' && o.metadata.name == name)[0]
  onOpenShift: service.metadata.annotations['service.beta.openshift.io/serving-cert-signed-by'] != null
  proxy: "first(spec.kubeRBACProxy, spec.oauthProxy, onOpenShift ? {} : null)"
  proxied: proxy != null
  proxyPort: first(proxy.port, 8443)
  servingCert: name + '-kube-rbac-proxy'
  behindGateway: service.metadata.annotations['routing.opendatahub.io/external-address-rest'].contains('/')

  # The operator may erase both from a new resource, so one from git does not tell what runs.
  mayBeErased: >-
    metadata.uid == null && spec.rest.resources != null
    && spec.rest.image.startsWith('quay.io/opendatahub/model-registry:')
  rest: "mayBeErased ? unknown('the operator may erase rest.image and rest.resources') : spec.rest"
  restResources: first(rest.resources, usualResources)

fragments:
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
  podLabels(instance): {app: "${name}", component: model-registry, app.kubernetes.io/name: "${instance}"}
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
  proxyProbe(delay):
    httpGet: {path: /healthz, port: proxy-healthz, scheme: HTTPS}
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
                  $then: --embedmd-database-dsn=postgresql://${db.username}${password}@${first(db.host, db.hostAddress)}:${first(db.port, 5432)}/${db.database}${sslMode}
                  $else: --embedmd-database-dsn=${db.username}${password}@tcp(${db.host}:${first(db.port, 3306)})/${db.database}?charset=utf8mb4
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
            - $if: proxied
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
                - --tls-cert-file=/etc/tls/private-cert/${first(proxy.tlsCertificateSecret.key, 'tls.crt')}
                - --tls-private-key-file=/etc/tls/private-key/${first(proxy.tlsKeySecret.key, 'tls.key')}
              ports:
                - {name: https-proxy, containerPort: "${proxyPort}"}
                - {name: proxy-healthz, containerPort: 8888}
              resources: ${usualResources}
              volumeMounts:
                - {name: kube-rbac-proxy-cert, mountPath: /etc/tls/private-cert}
                - {name: kube-rbac-proxy-key, mountPath: /etc/tls/private-key}
                - {name: kube-rbac-proxy-config, mountPath: /etc/kube-rbac-proxy}
              livenessProbe: ${proxyProbe(30)}
              readinessProbe: ${proxyProbe(5)}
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
                - ${privateVolume('kube-rbac-proxy-cert', first(proxy.tlsCertificateSecret.name, servingCert), false)}
                - ${privateVolume('kube-rbac-proxy-key', first(proxy.tlsKeySecret.name, servingCert), false)}
                - {name: kube-rbac-proxy-config, configMap: {name: "${name}-kube-rbac-proxy-config"}}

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

  - $if: proxied
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: "${name}-kube-rbac-proxy-config", labels: "${mainLabels}", annotations: "${annotations}"}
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
    metadata: {name: "${dbName}", labels: "${dbLabels}", annotations: "${annotations}"}
    spec:
      replicas: 1
      strategy: {type: Recreate}
      selector: {matchLabels: "${podLabels(dbName)}"}
      template:
        metadata: {labels: "${podLabels(dbName)}"}
        spec:
          securityContext: ${podSecurity}
          containers:
            - name: postgres
              image: ${first(spec.postgres.image, params.postgresImage)}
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

  - $if: generated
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
