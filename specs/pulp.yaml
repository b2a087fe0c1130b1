# The spec checks the API, content, worker, web and cache Deployments, the database's StatefulSet, and their
# Services, claims, PodDisruptionBudgets and autoscalers. It also checks the telemetry sidecar, the Ingress,
# the ServiceAccount and the ConfigMaps. It reads the ConfigMap that `custom_pulp_settings` names, for the
# paths of the API and the content.
#
# The version is that of the operator's own Deployment, whose environment also gives the default images. Its
# manifests name no image for the telemetry sidecar, so that is unchecked unless the resource or `--set` gives
# it. Releases 1.0.0, 1.1.1, 1.2.0, 1.3.0 and 2.0.0 were run.
# Each line says how a release differs from the one above it:
# - 1.3 to 2.0: The newest.
# - 1.2: There is no `PULP_GUNICORN_ACCESS_LOGFORMAT`. `mount_trusted_ca` works only on OpenShift, and takes
#   no key.
# - 1.1: There is no `hpa` and no `pod_labels`.
# - 1.0: There is no GCS, and the path of the content does not reach `nginx.conf`.
#
# Without that version, the pods' scripts tell `1.3 to 2.0` from `1.0 to 1.2`, and a later release with the
# same scripts counts as the former. If the resource of an older release sets `hpa` or `pod_labels`, it is
# verified only once an object shows one of them. The CRD is no evidence, since an operator runs well beside
# that of another release. While the scripts contradict the version, as during an upgrade, the release is not
# verified.
#
# The operator's faults:
# - The operator does not apply removals to the database, such as those of `postgres_extra_args`,
#   `node_selector`, `affinity`, `tolerations` or its resources, or to a PodDisruptionBudget. It compares them
#   with `DeepDerivative`.
# - It never updates `nginx.conf`, the ServiceAccount, the claim for files or the database's Secret, which
#   holds `postgres_ssl_mode`. It updates the web Service only while `nodeport_port` is set.
# - It compares only a Deployment's `spec`, so an entry that is removed from `deployment_annotations` stays.
# - After a change of the database's storage class or size, the server refuses its update of the StatefulSet.
# - It leaves the database and Redis running when external ones replace them, and the web tier when an Ingress
#   no longer needs it. It leaves the worker's probe ConfigMap behind when IPv6 is enabled again.
# - If a probe of the database omits its timeout, its period or a threshold, the operator updates the database
#   for ever and never reaches the rest. Such a resource is blocked, as is one that fails the operator's own
#   checks, for instance by naming two kinds of storage.
# - If a Secret that the resource names for its storage, database, cache, SSO or LDAP is missing, it stops and
#   says so only in its log. Such a resource is blocked too.
# - It ignores `database.version` and the `env_vars` of init containers.
#
# A resource is also blocked if one of its `Pulp-*-Ready` conditions is false with a reason that starts with
# `Error`. The releases above have such reasons, but do not store them: a refused update keeps the reason
# `Updating...`, as one that is under way does. So it is reported as drift.
#
# The kind of storage, the database, the cache, LDAP and `custom_pulp_settings` also reach the pods through
# the settings Secret, which the spec cannot write. What they change in a Deployment is reported, but has no
# patch. Nor has a change of `ingress_host`, `ingress_tls_secret` or `redis_port` to another value, or one
# that needs a new script, such as turning `telemetry` on or off. A change of the files' claim, of the
# database's host, volume or data path, or of the Secret that encrypts its fields is destructive. So is a
# restart of pods that still keep their data in the `emptyDir` of a beta of 1.0.
#
# Of `nginx.conf`, only the listeners, the timeouts, the body size and the two paths are compared, and a
# difference has no patch. Delete the ConfigMap so that the operator writes it again, and then restart the web
# pods. The spec does not check the text of scripts, Jobs, Secrets, the Role and RoleBinding, Routes, or the
# paths that plugins add to the Ingress.
#
# The operator writes the Ingress only once a content pod runs. Until then the Ingress is unchecked, and so
# are the web tier, budgets and autoscalers that do not exist yet. The operator asks that pod which plugins
# are installed, so the Ingress was verified with a build of the operator that uses a fixed list of plugins
# instead. What differs on OpenShift was only read in its source; the spec detects OpenShift by pods that name
# no user.

specdrift: 1
name: pulp
description: Pulp operator (pulp/pulp-operator)
verified: [7db462e]
trustOperator: true
resource:
  group: repo-manager.pulpproject.org
  kind: Pulp
  plural: pulps
  versions: [v1]
managers: [manager]
readyCondition: Pulp-Operator-Finished-Execution

# The manifests, the Helm chart and OLM all give this label. The chart puts a proxy before the operator.
operator:
  labels: {app.kubernetes.io/name: pulp-operator}
  image: 'pulp-operator([:@]|$)'
  watches: WATCH_NAMESPACE
  params:
    pulpImage: RELATED_IMAGE_PULP
    webImage: RELATED_IMAGE_PULP_WEB
    postgresImage: RELATED_IMAGE_PULP_POSTGRES
    redisImage: RELATED_IMAGE_PULP_REDIS
    collectorImage: RELATED_OTEL_COLLECTOR_IMAGE

# The objects show no version, but their scripts changed in 1.3. Scripts that contradict the version mean
# that an upgrade is not through. The CRD is no evidence: Helm never upgrades it, the chart's has been
# newer than its operator, and operators of several releases may share it, one in each namespace.
version: operator.version
releases:
  - {name: 1.3 to 2.0, versions: ["2.0", "1.3"], if: "!hasOldScript && (hasNewScript || hasVersion)", evidence: run}
  # These derive the same objects unless the resource uses what 1.2 added.
  - {name: 1.0 to 1.2, if: "!hasNewScript && hasOldScript && !usesNewerFields", evidence: run}
  - {name: "1.2", if: "!hasNewScript && (hasVersion || (hasOldScript && showsNewerFields))", evidence: run}
  - {name: "1.1", if: "!hasNewScript && hasVersion", evidence: run}
  - {name: "1.0", if: "!hasNewScript && hasVersion", evidence: run}

params:
  pulpImage: The operator's RELATED_IMAGE_PULP, for a blank image or image_version
  webImage: The operator's RELATED_IMAGE_PULP_WEB, for a blank image_web or image_web_version
  postgresImage: The operator's RELATED_IMAGE_PULP_POSTGRES
  redisImage: The operator's RELATED_IMAGE_PULP_REDIS
  collectorImage: The operator's RELATED_OTEL_COLLECTOR_IMAGE

inputs:
  settings: {apiVersion: v1, kind: ConfigMap, name: "${first(spec.custom_pulp_settings)}"}
  azureFound: {apiVersion: v1, kind: Secret, name: "${first(spec.object_storage_azure_secret)}"}
  gcsFound: {apiVersion: v1, kind: Secret, name: "${first(gcsSecret)}"}
  s3Found: {apiVersion: v1, kind: Secret, name: "${first(spec.object_storage_s3_secret)}"}
  ssoFound: {apiVersion: v1, kind: Secret, name: "${first(spec.sso_secret)}"}
  databaseFound: {apiVersion: v1, kind: Secret, name: "${first(spec.database.external_db_secret)}"}
  cacheFound: {apiVersion: v1, kind: Secret, name: "${first(spec.cache.external_cache_secret)}"}
  ldapFound: {apiVersion: v1, kind: Secret, name: "${first(spec.ldap.config)}"}
  ldapCaFound: {apiVersion: v1, kind: Secret, name: "${first(spec.ldap.ca)}"}

skip:
  - {if: spec.unmanaged, reason: spec.unmanaged pauses the operator}

refuse:
  - if: >-
      exposure != 'route' && !spec.is_nginx_ingress && webReplicas > 0 && !spec.inhibit_version_constraint
      && first(spec.image_version, 'stable') != first(spec.image_web_version, 'stable')
    reason: image_version and image_web_version differ, and inhibit_version_constraint is not set
  - if: exposure == 'ingress' && !(isSet(spec.ingress_class_name) && isSet(spec.ingress_host))
    reason: an Ingress needs ingress_class_name and ingress_host
  - if: exposure == 'route' && !openshift && status.conditions != null
    reason: a Route needs OpenShift
  - if: >-
      size([spec.object_storage_azure_secret, gcsSecret, spec.object_storage_s3_secret,
      spec.file_storage_storage_class, spec.pvc].filter(storage, isSet(storage))) != 1
    reason: Pulp needs exactly one of a storage class, a claim and an object store
  - {if: "isSet(spec.object_storage_azure_secret) && azureFound == null", reason: the Secret that object_storage_azure_secret names is missing}
  - {if: "isSet(gcsSecret) && gcsFound == null", reason: the Secret that object_storage_gcs_secret names is missing}
  - {if: "isSet(spec.object_storage_s3_secret) && s3Found == null", reason: the Secret that object_storage_s3_secret names is missing}
  - {if: "isSet(spec.sso_secret) && ssoFound == null", reason: the Secret that sso_secret names is missing}
  - {if: "isSet(spec.database.external_db_secret) && databaseFound == null", reason: the Secret that database.external_db_secret names is missing}
  - {if: "isSet(spec.cache.external_cache_secret) && cacheFound == null", reason: the Secret that cache.external_cache_secret names is missing}
  - {if: "isSet(spec.ldap.config) && ldapFound == null", reason: the Secret that ldap.config names is missing}
  - {if: "isSet(spec.ldap.ca) && ldapCaFound == null", reason: the Secret that ldap.ca names is missing}
  - if: "[spec.file_storage_access_mode, spec.file_storage_size].exists(field, isSet(field) != claimsFiles)"
    reason: file_storage_storage_class, file_storage_access_mode and file_storage_size go together
  - if: isSet(cache.redis_storage_class) && isSet(cache.pvc)
    reason: the cache cannot have both a storage class and a claim
  - if: "claimsDatabase ? isSet(db.pvc) : ownDatabase && !isSet(db.pvc)"
    reason: the database needs exactly one of a storage class and a claim
  # The server fills such a probe in, so the operator updates the database for ever and gets no further.
  - if: ownDatabase && (isPartial(db.livenessProbe) || isPartial(db.readinessProbe))
    reason: a probe of the database needs timeoutSeconds, periodSeconds, successThreshold and failureThreshold
  - if: >-
      size(spec.allowed_content_checksums) > 0 && !('sha256' in spec.allowed_content_checksums
      && spec.allowed_content_checksums.all(sum, sum in ['md5', 'sha1', 'sha224', 'sha256', 'sha384', 'sha512']))
    reason: allowed_content_checksums must have sha256, and only checksums that Pulp knows
  - if: isSet(spec.ldap.ca) && !isSet(spec.ldap.config)
    reason: ldap.ca needs ldap.config, which says where to mount it
  - if: signs != isSet(spec.signing_scripts)
    reason: signing_secret and signing_scripts go together
  - if: trustsCa && spec.mount_trusted_ca_configmap_key == null && !openshift && !hasOldScript && status.conditions != null
    reason: mount_trusted_ca needs mount_trusted_ca_configmap_key, except on OpenShift
  - if: web && exposure != 'loadbalancer' && spec.loadbalancer_protocol == 'https'
    reason: with loadbalancer_protocol https and no load balancer, the web Service has no port

# Other reasons only say that a step is under way. The condition of a tier that is gone is never cleared.
# Up to 2.0 the operator words these errors but then keeps the step's reason, as the status is already false.
errorConditions:
  - {type: Pulp-API-Ready, status: "False", if: isError(condition)}
  - {type: Pulp-Content-Ready, status: "False", if: isError(condition)}
  - {type: Pulp-Worker-Ready, status: "False", if: isError(condition)}
  - {type: Pulp-Database-Ready, status: "False", if: isError(condition) && ownDatabase}
  - {type: Pulp-Web-Ready, status: "False", if: "isError(condition) && !(exposure in ['ingress', 'route'])"}
  - {type: Pulp-Ingress-Ready, status: "False", if: isError(condition) && exposure == 'ingress'}
  - {type: Pulp-Route-Ready, status: "False", if: isError(condition) && exposure == 'route'}

ignored:
  - spec.database.version
  - spec.api.init_container.env_vars
  - spec.content.init_container.env_vars
  - spec.worker.init_container.env_vars
  - {path: spec.api.env_vars, if: setsReserved(spec.api), reason: the operator keeps some of the names for itself}
  - {path: spec.content.env_vars, if: setsReserved(spec.content), reason: the operator keeps some of the names for itself}
  - {path: spec.worker.env_vars, if: setsReserved(spec.worker), reason: the operator keeps some of the names for itself}
  - path: spec.web.hpa
    if: spec.web.hpa.enabled && exposure in ['ingress', 'route']
    reason: the web tier gets no autoscaler behind an Ingress or a Route
  - path: spec.mount_trusted_ca
    if: spec.mount_trusted_ca && !trustsCa
    reason: before 1.3 it works only on OpenShift

unchecked:
  - {path: spec.admin_password_job, reason: Jobs are not checked}
  - {path: spec.migration_job, reason: Jobs are not checked}
  - {path: spec.signing_job, reason: Jobs are not checked}
  - {path: spec.signing_scripts, reason: the content of the Secret says which scripts are mounted}
  - {path: spec.disable_migrations, reason: Jobs are not checked}
  - {path: spec.allowed_content_checksums, reason: it reaches only a Secret and a Job}
  - {path: spec.custom_pulp_settings, reason: most settings reach only a Secret}
  - {path: spec.database.postgres_ssl_mode, reason: it reaches only a Secret}
  - {path: spec.enable_debugging, reason: it reaches only a Secret}
  - {path: spec.hide_guarded_distributions, reason: it reaches only a Secret}
  - {path: spec.redirect_to_object_storage, reason: it reaches only a Secret}
  - {path: spec.sso_secret, reason: it reaches only a Secret}
  - path: spec.pulp_secret_key
    if: spec.pulp_secret_key != name + '-secret-key'
    reason: it reaches only a Secret
  # The settings Secret holds the other half of these, so a patch alone would disagree with it.
  - {path: spec.object_storage_azure_secret, reason: the settings Secret says where files are kept}
  - {path: spec.object_storage_gcs_secret, reason: the settings Secret says where files are kept}
  - {path: spec.object_storage_s3_secret, reason: the settings Secret says where files are kept}
  - {path: spec.database.external_db_secret, reason: the settings Secret also names the database}
  - {path: spec.cache.external_cache_secret, reason: the settings Secret also names the cache}
  - {path: spec.cache.redis_port, reason: the settings Secret also has the port}
  - {path: spec.ingress_host, reason: the settings Secret also has the public address}
  - {path: spec.ingress_tls_secret, reason: the settings Secret also has the public address}
  - {path: spec.ldap, reason: most of it reaches only a Secret}
  - {path: spec.route_annotations, reason: Routes are not checked}
  - {path: spec.route_host, reason: Routes are not checked}
  - {path: spec.route_labels, reason: Routes are not checked}
  - {path: spec.route_tls_secret, reason: Routes are not checked}

exhaustive:
  - Deployment
  - StatefulSet
  - Service
  - Ingress
  - ConfigMap
  - PersistentVolumeClaim
  - PodDisruptionBudget
  - HorizontalPodAutoscaler
# The operator forgets this one's owner reference.
owns: live.kind == 'ConfigMap' && live.metadata.name == name + '-worker-probe' && live.metadata.labels.pulp_cr == name

let:
  name: metadata.name
  isSet(text): first(text) != null
  orUsual(number, usual): "first(number, 0) == 0 ? usual : number"
  isThere(kind, called): owned.exists(o, o.kind == kind && o.metadata.name == called)
  # Only on OpenShift does the operator leave the pods' users to the cluster.
  pods: owned.filter(o, o.kind in ['Deployment', 'StatefulSet']).map(o, o.spec.template.spec)
  openshift: >-
    status.conditions.exists(c, c.type == 'Pulp-Route-Ready')
    || (size(pods) > 0 && pods.all(pod, pod.securityContext.runAsUser == null))
  tagged(image, tag, usualImage, ifBlank): >-
    image in [''] || tag in [''] ? ifBlank : first(image, usualImage) + ':' + first(tag, 'stable')
  image: tagged(spec.image, spec.image_version, 'quay.io/pulp/pulp-minimal', params.pulpImage)
  webImage: tagged(spec.image_web, spec.image_web_version, 'quay.io/pulp/pulp-web', params.webImage)
  isError(state): state.reason.startsWith('Error')

  hasVersion: operator.version != null
  scripts: pods.map(pod, pod.containers.map(c, c.args.join()).join())
  passesLogFormat(script): script.contains('PULP_GUNICORN_ACCESS_LOGFORMAT')
  hasNewScript: scripts.exists(script, passesLogFormat(script))
  # With telemetry the API has the old script in every release, so only the content app's counts.
  hasOldScript: scripts.exists(script, script.contains('PULP_CONTENT_WORKERS') && !passesLogFormat(script))
  parts: "[spec.api, spec.content, spec.worker, spec.web, db, cache]"
  usesNewerFields: parts.exists(asked, asked.hpa.enabled || size(asked.pod_labels) > 0)
  addsLabel(workload, key): key in workload.spec.template.metadata.labels && !(key in workload.spec.selector.matchLabels)
  showsNewerFields: >-
    owned.exists(o, o.kind == 'HorizontalPodAutoscaler' || (o.kind in ['Deployment', 'StatefulSet']
    && parts.exists(asked, asked.pod_labels.exists(key, addsLabel(o, key)))))
  # A CRD that is newer than the operator lets a resource set fields that the operator does not know.
  gcsSecret: "isSet(spec.object_storage_gcs_secret) && since('1.1') ? spec.object_storage_gcs_secret : null"
  autoscales(asked): asked.hpa.enabled && since('1.2')
  trustsCa: spec.mount_trusted_ca && (openshift || since('1.3 to 2.0'))
  caKey: "spec.mount_trusted_ca_configmap_key == null || since('1.3 to 2.0') ? spec.mount_trusted_ca_configmap_key : null"

  # The CRD's defaults apply only inside a block that the resource has.
  db: spec.database
  ownDatabase: "!isSet(db.external_db_secret)"
  claimsDatabase: db.postgres_storage_class != null
  isPartial(probe): >-
    probe != null && [probe.timeoutSeconds, probe.periodSeconds, probe.successThreshold, probe.failureThreshold]
    .exists(number, first(number, 0) == 0)
  cache: spec.cache
  cached: cache != null && first(cache.enabled, true)
  ownCache: cached && !isSet(cache.external_cache_secret)
  claimsCache: ownCache && isSet(cache.redis_storage_class)
  webReplicas: "spec.web == null ? 0 : first(spec.web.replicas, 1)"

  claimsFiles: isSet(spec.file_storage_storage_class)
  hasFiles: claimsFiles || isSet(spec.pvc)
  signs: isSet(spec.signing_secret)
  hasTelemetry(id): id == 'api' && spec.telemetry.enabled
  scriptPart(id, port): >-
    hasTelemetry(id) ? 'PULP_API_ENTRYPOINT' : (spec.ipv6_disabled ? '0.0.0.0:' : '[::]:') + string(port)
  adminSecret: first(spec.admin_password_secret, name + '-admin-password')
  caSource: first(caKey, name + '-user-ca-bundle:ca-bundle.crt').split(':')
  reserved: >-
    ['PULP_GUNICORN_TIMEOUT', 'PULP_API_WORKERS', 'PULP_CONTENT_WORKERS', 'PULP_SIGNING_KEY_FINGERPRINT',
    'REDIS_SERVICE_HOST', 'REDIS_SERVICE_PORT', 'REDIS_SERVICE_DB', 'REDIS_SERVICE_PASSWORD',
    'POSTGRES_SERVICE_HOST', 'POSTGRES_SERVICE_PORT']
  setsReserved(asked): asked.env_vars.exists(e, e.name in reserved)
  ownEnv(asked): asked.env_vars.filter(e, !(e.name in reserved))
  fingerprint: unknown('the fingerprint comes from the content of the signing Secret')
  liveContainer(id): live.spec.template.spec.containers.filter(c, c.name == id)[0]
  liveMounts(id, volume): liveContainer(id).volumeMounts.filter(m, m.name == volume)
  hasVolume(volume): live.spec.template.spec.volumes.exists(v, v.name == volume)
  # The betas of 1.0 fell back to an emptyDir, and an upgrade leaves it while the resource names no storage.
  isEmptyDir(volume): live.spec.template.spec.volumes.exists(v, v.name == volume && has(v.emptyDir))

  setting(key): "isSet(spec.custom_pulp_settings) ? first(settings.data[key], settings.data[key.upperAscii()]) : null"
  apiRoot: first(setting('api_root'), '/pulp/').replace('"', '')
  hasDomains: setting('domain_enabled') in ['1', 't', 'T', 'true', 'True', 'TRUE']
  contentRoot: >-
    first(setting('content_path_prefix'), hasDomains ? '/pulp/content/default/' : '/pulp/content/').replace('"', '')

  statusPath: apiRoot + 'api/v3/status/'
  probesOtherRoot(probe): probe.httpGet.path.endsWith('api/v3/status/') && probe.httpGet.path != statusPath
  liveVariable(id, variable): liveContainer(id).env.filter(e, e.name == variable)[0]
  # Pods that differ in one of these ways were started with other settings, and the Secret may still hold
  # those. This also covers a field that was removed, which `unchecked` does not.
  settingsDiffer(id, asked): >-
    size([
      hasVolume('file-storage') != hasFiles,
      hasVolume('ldap-cert') != isSet(spec.ldap.ca),
      (liveVariable(id, 'POSTGRES_SERVICE_HOST').valueFrom == null) != ownDatabase,
      (liveVariable(id, 'REDIS_SERVICE_PORT') != null) != cached,
      liveVariable(id, 'REDIS_SERVICE_PORT').value != (ownCache ? string(orUsual(cache.redis_port, 6379)) : null),
      id != 'worker' && asked.readinessProbe == null && liveContainer(id).readinessProbe.exec.command[0] == '/usr/bin/readyz.py'
        && liveContainer(id).readinessProbe.exec.command[1] != (id == 'api' ? statusPath : contentRoot),
      id == 'api' && asked.livenessProbe == null && probesOtherRoot(liveContainer(id).livenessProbe)
    ].filter(differs, differs)) > 0
  restartIf(differ): "differ ? unknown('the settings must be rewritten before the pods restart') : any()"

  dataPath: first(db.postgres_data_path, '/var/lib/postgresql/data/pgdata')
  dataFolder: >-
    !dataPath.matches('^(/[^/.][^/]*)+/[^/]*$')
    ? unknown('the operator tidies this postgres_data_path')
    : dataPath.substring(0, dataPath.lastIndexOf('/'))

  exposure: first(spec.ingress_type, 'none').lowerAscii()
  haproxy: "!spec.is_nginx_ingress && spec.ingress_class_name == 'openshift-default' && openshift"
  direct: spec.is_nginx_ingress || haproxy
  web: >-
    exposure == 'ingress' ? first(spec.ingress_annotations.web, direct ? 'false' : 'true') == 'true'
    : exposure != 'route'
  # The operator asks a running content pod for its plugins' paths before it writes the Ingress, and
  # only then turns to the web tier, the budgets and the autoscalers.
  awaitsContent: >-
    exposure == 'ingress' && status.conditions != null && !isThere('Ingress', name)
    && !status.conditions.exists(c, c.type == 'Pulp-Ingress-Ready')
  isDue(kind, called): >-
    awaitsContent && !isThere(kind, called) ? unknown('the operator waits for a running content pod') : true
  livePaths: live.spec.rules[0].http.paths
  pluginPaths: livePaths.filter(p, !(p in [livePaths[0], livePaths[1], livePaths[2], livePaths[3]]))
  timeout(asked): first(asked, '120s')
  bodySize: first(spec.nginx_client_max_body_size, '10m')
  passthrough: spec.web.tls_termination_mechanism in ['passthrough', 'Passthrough']
  contentLocation: >-
    contentRoot == '/pulp/content/' || (since('1.1') && release != '1.0 to 1.2') ? contentRoot
    : unknown('the path of the content reaches nginx.conf only since 1.1')
  # A text can only say what it has. So for a listener that must go, it asks for a remark that no file has.
  ipv6Listener: >-
    !spec.ipv6_disabled ? 'listen [::]:8080' : live.data['nginx.conf'].contains('[::]') ? '(no IPv6 listener)' : ''

fragments:
  cores:
    - {id: api, asked: "${spec.api}", port: 24817}
    - {id: content, asked: "${spec.content}", port: 24816}
    - {id: worker, asked: "${spec.worker}"}
  tiers:
    - $each: cores
    - {id: web, asked: "${spec.web}"}

  commonLabels:
    app.kubernetes.io/part-of: pulp
    app.kubernetes.io/managed-by: pulp-operator
    pulp_cr: ${name}
  labels(id):
    $base: ${commonLabels}
    app: pulp-${id}
    app.kubernetes.io/name: pulp-${id}
    app.kubernetes.io/instance: pulp-${id}-${name}
    app.kubernetes.io/component: ${id}
  hashedLabels(id): {$base: "${labels(id)}", pulp-operator-hash: "${any()}"}
  podLabels(id, asked):
    $base: "${size(asked.pod_labels) == 0 || since('1.2') ? asked.pod_labels : null}"
    $overlay: ${labels(id)}
  annotations(asked):
    $base: ${asked.deployment_annotations}
    email: ${any()}
    ignore-check.kube-linter.io/no-node-affinity: ${any()}
  strategy(asked): {$base: "${asked.strategy}", type: "${first(asked.strategy.type, 'RollingUpdate')}"}

  pulpUser: {$if: "!openshift", runAsUser: 700, fsGroup: 700}
  storeUser: {$if: "!openshift", runAsUser: 999, runAsGroup: 999, fsGroup: 999, fsGroupChangePolicy: OnRootMismatch}
  restricted:
    runAsNonRoot: true
    allowPrivilegeEscalation: false
    capabilities: {drop: [ALL]}
    seccompProfile: {type: RuntimeDefault}
  small: {cpu: 50m, memory: 128Mi}
  withoutStorage(amounts): {$base: "${amounts}", storage: null}

  serverArgs(id, port):
    - {$if: "!hasTelemetry(id)", $then: -c}
    - ${any()}${scriptPart(id, port)}${any()}
  coreReadiness(id):
    exec:
      command:
        - {$if: id == 'worker', $then: /usr/bin/wait_on_postgres.py, $else: /usr/bin/readyz.py}
        - {$if: id == 'api', $then: "${statusPath}"}
        - {$if: id == 'content', $then: "${contentRoot}"}
    initialDelaySeconds: 3
    timeoutSeconds: 10
    failureThreshold: 1
  statusProbe(port, period, failures):
    httpGet: {path: "${statusPath}", port: "${port}"}
    initialDelaySeconds: 3
    timeoutSeconds: 10
    periodSeconds: ${period}
    failureThreshold: ${failures}
  shellProbe(command, delay, period, failures):
    exec: {command: [/bin/sh, -i, -c, "${command}"]}
    initialDelaySeconds: ${delay}
    timeoutSeconds: 5
    periodSeconds: ${period}
    failureThreshold: ${failures}
  postgresProbe(delay): ${shellProbe('pg_isready -U pulp -h 127.0.0.1 -p 5432', delay, 10, 6)}
  redisProbe: ${shellProbe('redis-cli -h 127.0.0.1 -p 6379', 5, 5, 5)}

  fromSecret(variable, secret, key):
    name: ${variable}
    valueFrom: {secretKeyRef: {name: "${secret}", key: "${key}"}}
  login(variable, key): ${fromSecret(variable, name + '-postgres-configuration', key)}
  databaseEnv:
    - $if: ownDatabase
      $then:
        - {name: POSTGRES_SERVICE_HOST, value: "${name}-database-svc"}
        - {name: POSTGRES_SERVICE_PORT, value: "${orUsual(db.postgres_port, 5432)}"}
      $else:
        - ${fromSecret('POSTGRES_SERVICE_HOST', db.external_db_secret, 'POSTGRES_HOST')}
        - ${fromSecret('POSTGRES_SERVICE_PORT', db.external_db_secret, 'POSTGRES_PORT')}
  cacheEnv:
    - $if: ownCache
      $then:
        - {name: REDIS_SERVICE_HOST, value: "${name}-redis-svc.${metadata.namespace}"}
        - {name: REDIS_SERVICE_PORT, value: "${orUsual(cache.redis_port, 6379)}"}
    - $if: cached && !ownCache
      $then:
        - ${fromSecret('REDIS_SERVICE_HOST', cache.external_cache_secret, 'REDIS_HOST')}
        - ${fromSecret('REDIS_SERVICE_PORT', cache.external_cache_secret, 'REDIS_PORT')}
        - ${fromSecret('REDIS_SERVICE_DB', cache.external_cache_secret, 'REDIS_DB')}
        - ${fromSecret('REDIS_SERVICE_PASSWORD', cache.external_cache_secret, 'REDIS_PASSWORD')}
  signingEnv:
    - {name: PULP_SIGNING_KEY_FINGERPRINT, value: "${fingerprint}"}
    - {name: HOME, value: /var/lib/pulp}
  logFormats:
    api: 'pulp [%({correlation-id}o)s]: %(h)s %(l)s %(u)s %(t)s "%(r)s" %(s)s %(b)s "%(f)s" "%(a)s"'
    content: '%a %t "%r" %s %b "%{Referer}i" "%{User-Agent}i"'
  coreEnv(id, asked):
    - $each: ownEnv(asked)
    - $if: id != 'worker'
      $then:
        - {name: PULP_GUNICORN_TIMEOUT, value: "${orUsual(asked.gunicorn_timeout, 90)}"}
        - {name: "PULP_${id.upperAscii()}_WORKERS", value: "${orUsual(asked.gunicorn_workers, 2)}"}
        - $if: since('1.3 to 2.0')
          name: PULP_GUNICORN_ACCESS_LOGFORMAT
          value: ${first(asked.gunicorn_access_logformat, logFormats[id])}
    - $each: databaseEnv
    - $each: cacheEnv
    - {$if: signs, $then: {$each: signingEnv}}
    - $if: hasTelemetry(id)
      $then:
        - {name: PULP_OTEL_ENABLED, value: "true"}
        - {name: OTEL_EXPORTER_OTLP_PROTOCOL, value: "${first(spec.telemetry.exporter_otlp_protocol, 'http/protobuf')}"}
        - {name: OTEL_EXPORTER_OTLP_ENDPOINT, value: "http://localhost:4318"}

  fileMount(volume, folder, file): {name: "${volume}", mountPath: "${folder}/${file}", subPath: "${file}", readOnly: true}
  filesMount: {$if: hasFiles, name: file-storage, mountPath: /var/lib/pulp}
  keyringMount: {$if: signs && !hasFiles, name: ephemeral-gpg, mountPath: /var/lib/pulp/.gnupg}
  initMounts:
    - ${fileMount(name + '-server', '/etc/pulp', 'settings.py')}
    - ${fileMount(name + '-db-fields-encryption', '/etc/pulp/keys', 'database_fields.symmetric.key')}
    - ${filesMount}
  coreMounts(id):
    - $each: initMounts
    - $if: id == 'api'
      $then:
        - {name: "${adminSecret}", mountPath: /etc/pulp/pulp-admin-password, subPath: admin-password, readOnly: true}
        - ${fileMount(name + '-container-auth-certs', '/etc/pulp/keys', 'container_auth_private_key.pem')}
        - ${fileMount(name + '-container-auth-certs', '/etc/pulp/keys', 'container_auth_public_key.pem')}
    - {$if: id == 'worker', name: "${name}-ansible-tmp", mountPath: /.ansible/tmp}
    - $if: id == 'worker' && spec.ipv6_disabled
      name: ${name}-worker-probe
      mountPath: /usr/bin/wait_on_postgres.py
      subPath: wait_on_postgres.py
    - ${keyringMount}
    # Where the scripts and the LDAP certificate are mounted is written in Secrets.
    - {$if: signs, $then: {$each: "liveMounts(id, name + '-signing-scripts')"}}
    - {$if: trustsCa, name: trusted-ca, mountPath: /etc/pki/ca-trust/extracted/pem, readOnly: true}
    - {$if: isSet(spec.ldap.ca), $then: {$each: "liveMounts(id, 'ldap-cert')"}}
  secretVolume(volume, secret, key, file):
    name: ${volume}
    secret: {secretName: "${secret}", items: [{key: "${key}", path: "${file}"}]}
  coreVolumes(id):
    - ${secretVolume(name + '-server', name + '-server', 'settings.py', 'settings.py')}
    - >-
      ${secretVolume(name + '-db-fields-encryption', first(spec.db_fields_encryption_secret, name + '-db-fields-encryption'),
                     'database_fields.symmetric.key', 'database_fields.symmetric.key')}
    - $if: id == 'api'
      $then:
        - ${secretVolume(adminSecret, adminSecret, 'password', 'admin-password')}
        - name: ${name}-container-auth-certs
          secret:
            secretName: ${first(spec.container_token_secret, name + '-container-auth')}
            items:
              - key: container_auth_public_key.pem
                path: ${first(spec.container_auth_public_key_name, 'container_auth_public_key.pem')}
              - key: container_auth_private_key.pem
                path: ${first(spec.container_auth_private_key_name, 'container_auth_private_key.pem')}
    - {$if: id == 'worker', name: "${name}-ansible-tmp", emptyDir: {}}
    - $if: id == 'worker' && spec.ipv6_disabled
      name: ${name}-worker-probe
      configMap:
        name: ${name}-worker-probe
        defaultMode: 493
        items: [{key: wait_on_postgres.py, path: wait_on_postgres.py}]
    - $if: hasFiles
      name: file-storage
      persistentVolumeClaim: {claimName: "${first(spec.pvc, name + '-file-storage')}"}
    - {$if: signs && !hasFiles, name: ephemeral-gpg, emptyDir: {}}
    - $if: signs
      $then:
        - ${secretVolume('gpg-keys', spec.signing_secret, 'signing_service.gpg', 'signing_service.gpg')}
        - name: ${name}-signing-scripts
          secret: {secretName: "${spec.signing_scripts}", defaultMode: 493, items: "${any()}"}
    - $if: trustsCa
      name: trusted-ca
      configMap:
        name: ${caSource[0]}
        items: [{$if: "size(caSource) == 2 && isSet(caSource[1])", key: "${caSource[1]}", path: tls-ca-bundle.pem}]
    - {$if: isSet(spec.ldap.ca), $then: "${secretVolume('ldap-cert', spec.ldap.ca, 'ca.crt', 'ca.crt')}"}
    - $if: hasTelemetry(id)
      name: otel-collector-config
      configMap: {name: "${name}-otel-collector-config"}

  collector(asked):
    name: otel-collector-sidecar
    image: >-
      ${isSet(asked.otel_collector_image) && isSet(asked.otel_collector_image_version)
        ? asked.otel_collector_image + ':' + asked.otel_collector_image_version : params.collectorImage}
    imagePullPolicy: ${spec.image_pull_policy}
    args: [--config, "file:/etc/otelcol-contrib/otel-collector-config.yaml"]
    ports: [{containerPort: 8889}]
    resources: "${size(asked.resource_requirements) > 0 ? asked.resource_requirements : {'requests': small}}"
    volumeMounts: ["${fileMount('otel-collector-config', '/etc/otelcol-contrib', 'otel-collector-config.yaml')}"]
    securityContext: ${restricted}

  route(path, id, port):
    path: ${path}
    pathType: Prefix
    backend: {service: {name: "${name}-${id}-svc", port: {name: "${id}-${port}"}}}
  ingressAnnotations:
    web: "${direct ? 'false' : 'true'}"
    haproxy.router.openshift.io/timeout: {$if: haproxy, $then: "${first(spec.haproxy_timeout, '180s')}"}
    $overlay:
      $if: spec.is_nginx_ingress
      nginx.ingress.kubernetes.io/configuration-snippet: ${any()}
      nginx.ingress.kubernetes.io/proxy-body-size: ${first(spec.nginx_proxy_body_size, '0')}
      nginx.ingress.kubernetes.io/proxy-connect-timeout: ${timeout(spec.nginx_proxy_connect_timeout)}
      nginx.ingress.kubernetes.io/proxy-read-timeout: ${timeout(spec.nginx_proxy_read_timeout)}
      nginx.ingress.kubernetes.io/proxy-send-timeout: ${timeout(spec.nginx_proxy_send_timeout)}
      nginx.org/client-max-body-size: ${bodySize}
  claim(mode, size, class):
    accessModes: ["${mode}"]
    resources: {requests: {storage: "${size}"}}
    storageClassName: ${class}
  utilization(resource, percent):
    type: Resource
    resource: {name: "${resource}", target: {type: Utilization, averageUtilization: "${percent}"}}

objects:
  - apiVersion: v1
    kind: ServiceAccount
    metadata:
      name: ${name}
      labels:
        $base: ${spec.sa_labels}
        app.kubernetes.io/name: ${name}-sa
        app.kubernetes.io/part-of: pulp
      annotations: ${spec.sa_annotations}
    imagePullSecrets: [{$each: spec.image_pull_secrets, $as: secret, name: "${secret}"}]

  - $each: cores
    $as: core
    $restartLosesData: isEmptyDir('tmp-file-storage')
    $dataLocation:
      - $if: hasVolume('file-storage')
        $then:
          - spec.template.spec.volumes[file-storage]
          - spec.template.spec.containers[${core.id}].volumeMounts[/var/lib/pulp]
      - spec.template.spec.containers[${core.id}].env[POSTGRES_SERVICE_HOST]
      # Another key cannot read what the database holds.
      - spec.template.spec.volumes[${name}-db-fields-encryption].secret.secretName
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: ${name}-${core.id}
      labels: ${hashedLabels(core.id)}
      annotations: ${annotations(core.asked)}
    spec:
      replicas: "${autoscales(core.asked) ? any() : first(core.asked.replicas, 1)}"
      selector: {matchLabels: "${labels(core.id)}"}
      strategy: ${strategy(core.asked)}
      template:
        metadata:
          labels: ${podLabels(core.id, core.asked)}
          annotations:
            kubectl.kubernetes.io/default-container: ${core.id}
            repo-manager.pulpproject.org/restartedAt: ${restartIf(settingsDiffer(core.id, core.asked))}
        spec:
          serviceAccountName: ${name}
          securityContext: ${pulpUser}
          affinity: ${core.asked.affinity}
          nodeSelector: ${core.asked.node_selector}
          tolerations: ${core.asked.tolerations}
          topologySpreadConstraints: ${core.asked.topology_spread_constraints}
          volumes: ${coreVolumes(core.id)}
          initContainers:
            - name: init-container
              image: ${first(core.asked.init_container.image, image)}
              imagePullPolicy: ${spec.image_pull_policy}
              command: [/bin/sh]
              args: ${any()}
              env: [{$each: databaseEnv}, {$each: ownEnv(core.asked)}]
              resources: ${core.asked.init_container.resource_requirements}
              volumeMounts: ${initMounts}
              securityContext: ${restricted}
            - $if: signs
              name: gpg-config
              image: ${first(spec.signing_job.container.image, image)}
              imagePullPolicy: ${spec.image_pull_policy}
              command: [/bin/sh, -c]
              args: ${any()}
              env: ${signingEnv}
              resources: {requests: "${small}", limits: "${small}"}
              volumeMounts:
                - ${fileMount('gpg-keys', '/etc/pulp/keys', 'signing_service.gpg')}
                - ${filesMount}
                - ${keyringMount}
              securityContext: ${restricted}
          containers:
            - name: ${core.id}
              image: ${image}
              imagePullPolicy: ${spec.image_pull_policy}
              command: >-
                ${core.id == 'worker' ? ['/usr/bin/pulp-worker'] : hasTelemetry(core.id) ? ['/bin/sh', '-c'] : ['/bin/sh']}
              args: "${core.id == 'worker' ? any() : serverArgs(core.id, core.port)}"
              env: ${coreEnv(core.id, core.asked)}
              ports: [{$if: core.port != null, containerPort: "${core.port}"}]
              resources: ${core.asked.resource_requirements}
              livenessProbe: "${first(core.asked.livenessProbe, core.id == 'api' ? statusProbe(24817, 20, 10) : null)}"
              readinessProbe: ${first(core.asked.readinessProbe, coreReadiness(core.id))}
              volumeMounts: ${coreMounts(core.id)}
              securityContext: ${restricted}
            - {$if: hasTelemetry(core.id), $then: "${collector(spec.telemetry)}"}

  - $each: cores.filter(core, core.port != null)
    $as: core
    apiVersion: v1
    kind: Service
    metadata: {name: "${name}-${core.id}-svc", labels: "${labels(core.id)}"}
    spec:
      type: ClusterIP
      selector: ${labels(core.id)}
      ports: [{name: "${core.id}-${core.port}", port: "${core.port}"}]

  # A resource may go on using the operator's claim by naming it under pvc.
  - $if: claimsFiles || spec.pvc == name + '-file-storage'
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata:
      name: ${name}-file-storage
      labels: {$if: claimsFiles, $then: {$base: "${commonLabels}", app.kubernetes.io/component: storage}, $else: "${any()}"}
    spec: >-
      ${claimsFiles ? claim(spec.file_storage_access_mode, spec.file_storage_size, spec.file_storage_storage_class) : any()}

  - $if: spec.ipv6_disabled
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: "${name}-worker-probe", labels: "${commonLabels}"}
    data: {wait_on_postgres.py: "${any()}"}

  - $if: spec.mount_trusted_ca && openshift
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: "${name}-user-ca-bundle", labels: "${any()}"}
    data: ${any()}

  - $if: spec.telemetry.enabled
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: "${name}-otel-collector-config", labels: "${commonLabels}"}
    data: {otel-collector-config.yaml: "${any()}"}

  - $if: spec.telemetry.enabled
    apiVersion: v1
    kind: Service
    metadata: {name: "${name}-otel-collector-svc", labels: {$base: "${commonLabels}", otel: ""}}
    spec:
      type: ClusterIP
      selector: ${labels('api')}
      ports: [{name: otel-8889, port: 8889}]
      publishNotReadyAddresses: true

  - $if: ownDatabase
    $restartLosesData: isEmptyDir(name + '-postgres')
    $dataLocation:
      - spec.template.spec.volumes[${name}-postgres]
      - spec.template.spec.containers[postgres].env[PGDATA]
      - $each: liveMounts('postgres', name + '-postgres')
        $as: mount
        $then: spec.template.spec.containers[postgres].volumeMounts[${mount.mountPath}]
    apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: "${name}-database", labels: "${labels('database')}"}
    spec:
      replicas: 1
      selector: {matchLabels: "${labels('database')}"}
      volumeClaimTemplates:
        - $if: claimsDatabase
          metadata: {name: "${name}-postgres"}
          spec: ${claim('ReadWriteOnce', first(db.postgres_storage_requirements, '8Gi'), db.postgres_storage_class)}
      template:
        metadata: {labels: "${podLabels('database', db)}"}
        spec:
          serviceAccountName: ${name}
          securityContext: ${storeUser}
          affinity: ${db.affinity}
          nodeSelector: ${db.node_selector}
          tolerations: ${db.tolerations}
          volumes:
            - {$if: "!claimsDatabase", name: "${name}-postgres", persistentVolumeClaim: {claimName: "${db.pvc}"}}
          containers:
            - name: postgres
              image: ${first(db.postgres_image, params.postgresImage)}
              args: ${db.postgres_extra_args}
              env:
                - ${login('POSTGRESQL_DATABASE', 'database')}
                - ${login('POSTGRESQL_USER', 'username')}
                - ${login('POSTGRESQL_PASSWORD', 'password')}
                - ${login('POSTGRES_DB', 'database')}
                - ${login('POSTGRES_USER', 'username')}
                - ${login('POSTGRES_PASSWORD', 'password')}
                - {name: PGDATA, value: "${dataPath}"}
                - {name: POSTGRES_INITDB_ARGS, value: "${first(db.postgres_initdb_args, '--auth-host=scram-sha-256')}"}
                - {name: POSTGRES_HOST_AUTH_METHOD, value: "${first(db.postgres_host_auth_method, 'scram-sha-256')}"}
              ports: [{name: postgres, containerPort: "${orUsual(db.postgres_port, 5432)}"}]
              resources: ${db.postgres_resource_requirements}
              livenessProbe: ${first(db.livenessProbe, postgresProbe(30))}
              readinessProbe: ${first(db.readinessProbe, postgresProbe(5))}
              volumeMounts:
                - {name: "${name}-postgres", mountPath: "${dataFolder}", subPath: "${last(dataFolder.split('/'))}"}
              securityContext: ${restricted}

  # postgres_port does not reach the Service.
  - $if: ownDatabase
    apiVersion: v1
    kind: Service
    metadata: {name: "${name}-database-svc", labels: "${labels('database')}"}
    spec:
      clusterIP: None
      selector: ${labels('database')}
      ports: [{port: 5432}]

  - $if: ownCache
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: ${name}-redis
      labels: ${hashedLabels('cache')}
      annotations:
        $base: ${annotations(cache)}
        ignore-check.kube-linter.io/unset-cpu-requirements: ${any()}
        ignore-check.kube-linter.io/unset-memory-requirements: ${any()}
    spec:
      replicas: 1
      selector: {matchLabels: "${labels('cache')}"}
      strategy: ${strategy(cache)}
      template:
        metadata: {labels: "${podLabels('cache', cache)}"}
        spec:
          serviceAccountName: ${name}
          securityContext: ${storeUser}
          affinity: ${cache.affinity}
          nodeSelector: ${cache.node_selector}
          tolerations: ${cache.tolerations}
          volumes:
            - $if: claimsCache || isSet(cache.pvc)
              $then:
                name: ${name}-redis-data
                persistentVolumeClaim: {claimName: "${first(cache.pvc, name + '-redis-data')}"}
              $else: {name: "${name}-redis-data", emptyDir: {}}
          containers:
            - name: redis
              image: ${first(cache.redis_image, params.redisImage)}
              imagePullPolicy: IfNotPresent
              ports: [{containerPort: 6379}]
              # The request for storage sizes the claim.
              resources:
                $base: ${cache.redis_resource_requirements}
                requests: ${withoutStorage(cache.redis_resource_requirements.requests)}
                limits: ${withoutStorage(cache.redis_resource_requirements.limits)}
              livenessProbe: ${first(cache.livenessProbe, redisProbe)}
              readinessProbe: ${first(cache.readinessProbe, redisProbe)}
              volumeMounts: [{name: "${name}-redis-data", mountPath: /data}]
              securityContext: ${restricted}

  - $if: ownCache
    apiVersion: v1
    kind: Service
    metadata: {name: "${name}-redis-svc", labels: "${labels('cache')}"}
    spec:
      selector: ${labels('cache')}
      ports: [{name: redis-6379, port: "${orUsual(cache.redis_port, 6379)}", targetPort: 6379}]

  - $if: claimsCache || (ownCache && cache.pvc == name + '-redis-data')
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: "${name}-redis-data", labels: "${claimsCache ? labels('cache') : any()}"}
    spec: >-
      ${claimsCache
        ? claim('ReadWriteOnce', first(cache.redis_resource_requirements.requests.storage, '1Gi'), cache.redis_storage_class)
        : any()}

  - $if: web && isDue('Deployment', name + '-web')
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: ${name}-web
      labels: ${hashedLabels('web')}
      annotations: ${spec.web.deployment_annotations}
    spec:
      replicas: "${autoscales(spec.web) ? any(webReplicas) : webReplicas}"
      selector: {matchLabels: "${labels('web')}"}
      strategy: ${strategy(spec.web)}
      template:
        metadata:
          labels: ${podLabels('web', spec.web)}
          annotations:
            repo-manager.pulpproject.org/restartedAt: >-
              ${restartIf(spec.web.readinessProbe == null && probesOtherRoot(liveContainer('web').readinessProbe))}
        spec:
          serviceAccountName: ${name}
          securityContext: ${pulpUser}
          nodeSelector: ${spec.web.node_selector}
          volumes:
            - name: ${name}-nginx-conf
              configMap: {name: "${name}-configmap", items: [{key: nginx.conf, path: nginx.conf}]}
          containers:
            - name: web
              image: ${webImage}
              env:
                - {name: NODE_IP, valueFrom: {fieldRef: {fieldPath: status.hostIP}}}
                - $each: spec.web.env_vars
              ports: [{containerPort: 8080}]
              resources: ${spec.web.resource_requirements}
              livenessProbe: ${spec.web.livenessProbe}
              readinessProbe: ${first(spec.web.readinessProbe, statusProbe(8080, 10, 2))}
              volumeMounts: ["${fileMount(name + '-nginx-conf', '/etc/nginx', 'nginx.conf')}"]
              securityContext: ${restricted}

  # Only the directives that the resource decides are compared.
  - $if: web && isDue('ConfigMap', name + '-configmap')
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: "${name}-configmap", labels: "${commonLabels}"}
    data:
      nginx.conf: "${any()}\
        listen 8080 default_server${passthrough ? '' : ' deferred'};${any()}\
        ${ipv6Listener}${any()}\
        proxy_read_timeout ${timeout(spec.nginx_proxy_read_timeout)};${any()}\
        proxy_connect_timeout ${timeout(spec.nginx_proxy_connect_timeout)};${any()}\
        proxy_send_timeout ${timeout(spec.nginx_proxy_send_timeout)};${any()}\
        client_max_body_size ${bodySize};${any()}\
        location ${contentLocation} ${any()}\
        location ${apiRoot}api/v3/ ${any()}"

  - $if: web && isDue('Service', name + '-web-svc')
    apiVersion: v1
    kind: Service
    metadata:
      name: ${name}-web-svc
      labels: ${labels('web')}
      annotations: ${spec.web.service_annotations}
    spec:
      type: "${exposure == 'loadbalancer' ? 'LoadBalancer' : exposure == 'nodeport' ? 'NodePort' : 'ClusterIP'}"
      selector: ${labels('web')}
      ports:
        - name: "${spec.loadbalancer_protocol == 'https' ? 'web-8443' : 'web-8080'}"
          port: >-
            ${exposure != 'loadbalancer' ? 24880
              : orUsual(spec.loadbalancer_port, spec.loadbalancer_protocol == 'https' ? 443 : 80)}
          targetPort: 8080
          nodePort: "${exposure == 'nodeport' && spec.nodeport_port > 0 ? spec.nodeport_port : any()}"

  - $if: exposure == 'ingress' && isDue('Ingress', name)
    apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata:
      name: ${name}
      labels: ${commonLabels}
      annotations: {$base: "${ingressAnnotations}", $overlay: "${spec.ingress_annotations}"}
    spec:
      ingressClassName: ${spec.ingress_class_name}
      tls:
        - {$if: isSet(spec.ingress_tls_secret), hosts: ["${spec.ingress_host}"], secretName: "${spec.ingress_tls_secret}"}
      rules:
        - host: ${spec.ingress_host}
          http:
            paths:
              - $if: direct
                $then:
                  - ${route(contentRoot, 'content', 24816)}
                  - ${route(apiRoot + 'api/v3/', 'api', 24817)}
                  - ${route('/auth/login/', 'api', 24817)}
                  - ${route('/', 'api', 24817)}
                  - $each: pluginPaths
                $else:
                  - {path: /, pathType: Prefix, backend: {service: {name: "${name}-web-svc", port: {number: 24880}}}}

  # On OpenShift, plugins that rewrite their paths get an Ingress of their own.
  - $if: exposure == 'ingress' && haproxy && isThere('Ingress', name + '-redirect')
    apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata: {name: "${name}-redirect", labels: "${commonLabels}", annotations: "${any()}"}
    spec: ${any()}

  - $each: tiers
    $as: tier
    $if: size(tier.asked.pdb) > 0 && isDue('PodDisruptionBudget', name + '-' + tier.id)
    apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: "${name}-${tier.id}", labels: "${labels(tier.id)}"}
    spec:
      $base: ${tier.asked.pdb}
      selector: {matchLabels: "${labels(tier.id)}"}

  - $each: tiers
    $as: tier
    $if: >-
      autoscales(tier.asked) && !(tier.id == 'web' && exposure in ['ingress', 'route'])
      && isDue('HorizontalPodAutoscaler', name + '-' + tier.id)
    apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: {name: "${name}-${tier.id}", labels: "${labels(tier.id)}"}
    spec:
      scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: "${name}-${tier.id}"}
      minReplicas: ${first(tier.asked.hpa.min_replicas, 1)}
      maxReplicas: ${tier.asked.hpa.max_replicas}
      metrics:
        - $if: tier.asked.hpa.target_cpu_utilization_percentage != null || tier.asked.hpa.target_memory_utilization_percentage == null
          $then: ${utilization('cpu', first(tier.asked.hpa.target_cpu_utilization_percentage, 50))}
        - $if: tier.asked.hpa.target_memory_utilization_percentage != null
          $then: ${utilization('memory', tier.asked.hpa.target_memory_utilization_percentage)}
