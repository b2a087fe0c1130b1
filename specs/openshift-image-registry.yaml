# The spec checks the Deployment, Service, PodDisruptionBudget, NetworkPolicy, Routes and the default claim,
# and that the ConfigMaps exist. It reads the Namespace, the cluster's Proxy and the Nodes' labels. The
# resource is cluster-scoped, and `-A` or `-n openshift-image-registry` selects it. If the storage is an
# `emptyDir`, a restart loses data. The version is the Deployment's annotation `release.openshift.io/version`.
# The Deployment `cluster-image-registry-operator` gives the params, and the version if the registry's
# Deployment is missing.
#
# The operator's faults:
# - With `replicas: 0` and the RollingUpdate strategy, the server refuses the operator's update, yet the
#   operator reports success. Such a resource is reported as blocked. So is one with two replicas on a
#   ReadWriteOnce claim.
# - The operator leaves behind annotations that came from `unsupportedConfigOverrides`, its own claim after a
#   move to `emptyDir`, and the default Route after `managementState` becomes `Removed`.
#
# A `managementState` other than `Managed` or `Removed` pauses the operator. A resource with two kinds of
# storage, two routes of the same name or a negative number is blocked (read in its source, not run). So is
# one whose condition `StorageExists` is false, or whose condition `Progressing` has the reason `Error`.
#
# The operator fills in or erases some fields of the resource: `httpSecret`, the TLS settings in
# `observedConfig`, and an empty `nodeSelector` or `topologySpreadConstraints`. On a cloud it also fills in
# the whole storage, or its bucket, container, account, region, `cloudName` and `encrypt`. Where a resource
# from git leaves those to the operator, they are unchecked.
#
# Cloud storage was only read in the source, never run. The spec derives the variables, volumes and mounts,
# and no variable of another driver may remain. It reads neither the credentials nor the Infrastructure
# object:
#
# - S3 leaves unchecked: the region and the endpoint, if the resource gives neither. The certificates that
#   `trustedCA` adds to a ConfigMap.
# - For GCS, everything is checked.
# - Azure leaves unchecked: the values of a workload identity, and the addresses of Azure Stack. Whether the
#   credentials are an identity or an account key is taken from the running pods.
# - Swift leaves unchecked: the value of each field that the resource leaves out. Whether the credentials
#   supply such a field is taken from the running pods.
# - IBM COS leaves unchecked: the endpoint, unless the pods use the usual one for their location.
# - OSS leaves unchecked: all but the driver and the bucket.
#
# The operator quotes values that YAML would not read as text. The spec does so for whole numbers and for
# words such as `on`, and leaves rarer forms unchecked, such as a bucket named like a date.
#
# A change of driver, claim, bucket, container, account, endpoint, region or Swift project leaves the images
# behind, so it is marked as destructive. It gets no patch if a part of the new place is unchecked. A move to
# another driver or Azure account also gets none until `status.storage` names it, since the operator must
# first copy the credentials into its Secret.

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

errorConditions:
  # It is also false after the operator has removed the storage, and stays so after a return to emptyDir.
  - type: StorageExists
    status: "False"
    if: >-
      spec.managementState == 'Managed' && storage.emptyDir == null
      && !status.conditions.exists(c, c.type == 'Removed' && c.status == 'True')
  # It is true while the operator tries again, and false once it has given up.
  - {type: Progressing, status: "True", if: condition.reason == 'Error'}
  - {type: Progressing, status: "False", if: condition.reason == 'Error'}

operator:
  name: cluster-image-registry-operator
  watches: WATCH_NAMESPACE
  params: {image: IMAGE, version: RELEASE_VERSION}

version: first(deployment.metadata.annotations['release.openshift.io/version'], operator.env.RELEASE_VERSION)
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
  - if: deployed && driver == null && !fromGit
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
  - {path: spec.storage.azure.networkAccess, reason: it concerns only what the operator sets up in the cloud}
  - {path: spec.storage.gcs.keyID, reason: it concerns only what the operator sets up in the cloud}
  - {path: spec.storage.gcs.projectID, reason: it concerns only what the operator sets up in the cloud}
  - {path: spec.storage.gcs.region, reason: it concerns only what the operator sets up in the cloud}
  - {path: spec.storage.ibmcos.resourceGroupName, reason: it concerns only what the operator sets up in the cloud}
  - {path: spec.storage.ibmcos.resourceKeyCRN, reason: it concerns only the content of a Secret}
  - {path: spec.storage.ibmcos.serviceInstanceCRN, reason: it concerns only what the operator sets up in the cloud}

unchecked:
  - {path: spec.storage.oss, reason: only the driver and the bucket are checked}
  - path: spec.storage.s3.trustedCA
    if: first(s3.trustedCA.name) != null
    reason: the content of the ConfigMap image-registry-certificates is not compared

# The objects have no owner references. The other kinds have fixed names.
owns: >-
  live.kind == 'PersistentVolumeClaim' ? isOperators(live) && !leftToOperator
  : live.kind != 'Route' || isOperators(live)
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
  s3: storage.s3
  azure: storage.azure
  swift: storage.swift
  clouds: "[s3, storage.gcs, azure, swift, storage.ibmcos, storage.oss].filter(s, s != null)"
  cloud: clouds[0]
  backend: >-
    s3 != null ? 's3'
    : storage.gcs != null ? 'gcs'
    : azure != null ? 'azure'
    : swift != null ? 'swift'
    : storage.ibmcos != null ? 'ibmcos'
    : storage.oss != null ? 'oss'
    : null
  driver: "storage.emptyDir != null || storage.pvc != null ? 'filesystem' : backend == 'ibmcos' ? 's3' : backend"
  local: driver == 'filesystem'
  # On a cloud, the operator chooses the storage and writes it into the resource.
  leftToOperator: driver == null && fromGit
  claimName: "storage.pvc == null ? null : first(storage.pvc.claim, 'image-registry-storage')"
  claimModes: first(claim.spec.accessModes, ['ReadWriteMany'])

  running: live.spec.template.spec
  registry: running.containers.filter(c, c.name == 'registry')[0]
  liveVariable(name): last(registry.env.filter(e, e.name == name))
  liveValue(name): liveVariable(name).value
  liveDriver: liveValue('REGISTRY_STORAGE')
  changesBucket: >-
    registry.env.exists(e, e.name == 'REGISTRY_STORAGE_S3_BUCKET' && first(cloud.bucket) != null && e.value != asYaml(cloud.bucket))
  # During a move this reads the fields behind `driver`, which ties all settings into one change. At other
  # times it does not, so that an unknown setting does not hold back the patch of another.
  uses(name, settings): (liveDriver == name && !changesBucket && settings != null) || (driver == name && settings != null)
  cloudDrivers: "['s3', 'gcs', 'azure', 'swift', 'oss']"
  isOfDriver(variable, name): variable.name.startsWith('REGISTRY_STORAGE_' + name.upperAscii() + '_')
  isOfStorage(variable): >-
    (cloudDrivers + ['filesystem']).exists(d, isOfDriver(variable, d))
    || variable.name == 'REGISTRY_MIDDLEWARE_STORAGE' || variable.name.startsWith('AZURE_')
  isStorageVolume(name): name in ['registry-storage', 'registry-storage-keyfile', 'registry-cloudfront', privateSecret]

  # The operator writes each storage value as YAML, which quotes text that would read as another type.
  asYaml(text): >-
    text.matches('^([0-9]{1,99}|[yYnN]|yes|Yes|YES|no|No|NO|on|On|ON|off|Off|OFF|true|True|TRUE|false|False|FALSE|null|Null|NULL)?$')
    ? '"' + first(text, '') + '"'
    : isPlain(text) && !mayBeNumberOrDate(text.replace('_', '')) ? text
    : unknown('the operator may quote this value')
  isPlain(text): >-
    text.matches('^[A-Za-z0-9_/][ -~]*$') && !text.matches(': | #|[: ]$') && (size(text) < 60 || !text.contains(' '))
  mayBeNumberOrDate(text): >-
    text.matches('^[0-9]+((:[0-9]+)*([.][0-9]*)?([eE][-+]?[0-9]+)?|[xXoObB][-+]?[0-9a-fA-F]+|-[0-9]+-[0-9]+([Tt ].*)?)$')

  # The place of the data must be patched whole. So this unknown depends on every field that names it.
  unknownPlace(reason): "first(placeFields) == null ? null : unknown(reason)"
  given(text): "first(text) != null ? asYaml(text) : unknownPlace('the operator fills in this value')"

  # The operator copies the credentials into this Secret, and then names the storage in the status.
  # Pods that are moved before that would find the credentials of the old storage, or none.
  privateSecret: "'image-registry-private-configuration'"
  hasCredentials: >-
    status.storage == null
    ? liveDriver == driver
      && (first(azure.accountName) == null || asYaml(azure.accountName) == liveValue('REGISTRY_STORAGE_AZURE_ACCOUNTNAME'))
    : status.storage[backend] != null && azure.accountName == status.storage.azure.accountName
  credentials: "hasCredentials ? privateSecret : unknownPlace('the operator has not yet written the credentials for this storage')"

  onPlatformsS3: first(s3.region, s3.regionEndpoint) == null
  fromPlatform: unknownPlace('the operator takes it from the Infrastructure object')
  s3Endpoint: "onPlatformsS3 ? fromPlatform : first(s3.regionEndpoint)"
  # The operator encrypts a bucket that it manages, and then sets the field, even against the user's wish.
  s3Encrypts: >-
    s3.encrypt ? true
    : storage.managementState != 'Unmanaged' && (fromGit || status.storage.s3.encrypt || status.storage.s3 == null)
    ? unknown('the operator turns encryption on if it manages the bucket') : false
  hasCloudFront: uses('s3', s3) && s3.cloudFront != null
  chunkSize: first(s3.chunkSizeMiB, 0)
  ibmEndpoint(location): "'s3.' + first(location, '') + '.cloud-object-storage.appdomain.cloud'"

  azureClouds: >-
    {'AZUREPUBLIC': {'realm': 'core.windows.net', 'login': 'https://login.microsoftonline.com/'},
    'AZURE': {'realm': 'core.windows.net', 'login': 'https://login.microsoftonline.com/'},
    'AZUREUSGOVERNMENT': {'realm': 'core.usgovcloudapi.net', 'login': 'https://login.microsoftonline.us/'},
    'AZURECHINA': {'realm': 'core.chinacloudapi.cn', 'login': 'https://login.chinacloudapi.cn/'},
    'AZUREGERMAN': {'realm': 'core.cloudapi.de', 'login': 'https://login.microsoftonline.de/'}}
  azureCloud: >-
    first(azure.cloudName) != null
    ? first(azureClouds[azure.cloudName.upperAscii().replace('CLOUD', '')], unknownPlace('the operator reads this cloud from a file'))
    : fromGit && liveVariable('REGISTRY_STORAGE_AZURE_REALM') != null ? unknown('the operator fills in cloudName')
    : {'login': azureClouds['AZUREPUBLIC'].login}
  fromCredentials: unknown('it comes from the cloud credentials, which are never read')
  # The credentials hold an account key or a workload identity. The running pods show which.
  hasAzureKey: liveVariable('REGISTRY_STORAGE_AZURE_ACCOUNTKEY') != null
  hasAzureIdentity: liveVariable('AZURE_FEDERATED_TOKEN_FILE') != null
  azureIdentity: >-
    azureCloud.realm == liveValue('REGISTRY_STORAGE_AZURE_REALM') ? fromCredentials
    : unknownPlace('the identity for another cloud is not known')
  usesAzureKey: "hasAzureKey != hasAzureIdentity ? hasAzureKey : unknownPlace('the kind of the cloud credentials is not known')"

  # For a field that is left out, the operator looks in the credentials. The pods show if they have it.
  # What they have may also be left from a removed field, unless the status describes them and rules that out.
  swiftDefault: >-
    fromGit || asYaml(status.storage.swift.container) != liveValue('REGISTRY_STORAGE_SWIFT_CONTAINER')
    || status.storage.swift.exists(key, first(status.storage.swift[key]) != null && first(swift[key]) == null)
    ? unknownPlace('the operator takes it from the cloud credentials, which are never read') : fromCredentials
  swiftValue(name, value): >-
    first(value) != null ? asYaml(value)
    : liveDriver == 'swift' && liveVariable('REGISTRY_STORAGE_SWIFT_' + name) == null ? null : swiftDefault
  swiftVersion: "first(swift.authVersion) != null ? string(int(swift.authVersion)) : swiftDefault"
  # The operator normalises the URL, and adds the version to one that has no path.
  swiftURL: >-
    first(swift.authURL) == null
    ? (first(swift.authVersion) == null ? swiftDefault : unknownPlace('it is made from authVersion and the cloud credentials'))
    : !swift.authURL.matches('^https?://([a-z0-9-]+[.])*[a-z0-9-]+(:[1-9][0-9]*)?(/|/v[123]([.][0-9]+)?/?)?$')
      || swift.authURL.matches('^http://[^/]*:80(/|$)|^https://[^/]*:443(/|$)|://(0x|[0-9]+([:/]|$))')
    ? unknownPlace('the operator normalises this URL')
    : size(first(swift.authURL.split('/')[3], '')) > 0 ? swift.authURL
    : withVersion(swift.authURL + (swift.authURL.endsWith('/') ? '' : '/'))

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
  placeFields: >-
    ${driver} ${cloud.bucket} ${cloud.container} ${s3.region} ${s3.regionEndpoint} ${s3.virtualHostedStyle}
    ${storage.ibmcos.location} ${azure.accountName} ${azure.cloudName}
    ${swift.authURL} ${swift.authVersion} ${swift.domain} ${swift.domainID} ${swift.tenant} ${swift.tenantID} ${swift.regionName}
  secretEnv(name):
    name: ${name}
    valueFrom: {secretKeyRef: {name: "${credentials}", key: "${name}"}}
  cloudFront: |-
    - name: cloudfront
      options:
        baseurl: ${asYaml(s3.cloudFront.baseURL)}
        privatekey: /etc/docker/cloudfront/private.pem
        keypairid: ${asYaml(s3.cloudFront.keypairID)}
        duration: ${goDuration(s3.cloudFront.duration) == '0s' ? '1200s' : goDuration(s3.cloudFront.duration)}
        ipfilteredby: none
  s3Env:
    - {name: REGISTRY_STORAGE_S3_BUCKET, value: "${given(s3.bucket)}"}
    - {name: REGISTRY_STORAGE_S3_REGION, value: "${onPlatformsS3 ? fromPlatform : asYaml(s3.region)}"}
    - {$if: s3Endpoint != null, name: REGISTRY_STORAGE_S3_REGIONENDPOINT, value: "${asYaml(s3Endpoint)}"}
    - {name: REGISTRY_STORAGE_S3_ENCRYPT, value: "${string(s3Encrypts)}"}
    - {$if: first(s3.keyID) != null, name: REGISTRY_STORAGE_S3_KEYID, value: "${asYaml(s3.keyID)}"}
    - $if: chunkSize >= 5 && chunkSize <= 5120 && since('4.17')
      name: REGISTRY_STORAGE_S3_CHUNKSIZE
      value: ${chunkSize * 1048576}
    # Older releases may have another variable in its place.
    - $if: since('4.16')
      name: REGISTRY_STORAGE_S3_FORCEPATHSTYLE
      value: "${s3.virtualHostedStyle ? 'false' : onPlatformsS3 ? fromPlatform : 'true'}"
    # Only the isolated regions of AWS have no dual-stack endpoint.
    - $if: s3Endpoint != null || !s3.region.matches('^us-isob?-')
      name: REGISTRY_STORAGE_S3_USEDUALSTACK
      value: "true"
    - {$if: hasCloudFront, name: REGISTRY_MIDDLEWARE_STORAGE, value: "${cloudFront}"}
  ibmEnv:
    - {name: REGISTRY_STORAGE_S3_BUCKET, value: "${given(storage.ibmcos.bucket)}"}
    - {name: REGISTRY_STORAGE_S3_REGION, value: "${given(storage.ibmcos.location)}"}
    # The Infrastructure object may name another endpoint. The running pods show that it does not.
    - name: REGISTRY_STORAGE_S3_REGIONENDPOINT
      value: >-
        ${liveValue('REGISTRY_STORAGE_S3_REGIONENDPOINT') == ibmEndpoint(liveValue('REGISTRY_STORAGE_S3_REGION'))
        ? ibmEndpoint(given(storage.ibmcos.location)) : fromPlatform}
    - {name: REGISTRY_STORAGE_S3_ENCRYPT, value: "false"}
    - {$if: since('4.16'), name: REGISTRY_STORAGE_S3_FORCEPATHSTYLE, value: "true"}
    - {name: REGISTRY_STORAGE_S3_USEDUALSTACK, value: "false"}
  azureEnv:
    - {name: REGISTRY_STORAGE_AZURE_CONTAINER, value: "${given(azure.container)}"}
    - {name: REGISTRY_STORAGE_AZURE_ACCOUNTNAME, value: "${given(azure.accountName)}"}
    - ${ifSet('REGISTRY_STORAGE_AZURE_REALM', azureCloud.realm)}
    - $if: usesAzureKey
      $then: ${secretEnv('REGISTRY_STORAGE_AZURE_ACCOUNTKEY')}
      $else:
        - {name: AZURE_CLIENT_ID, value: "${azureIdentity}"}
        - {name: AZURE_TENANT_ID, value: "${azureIdentity}"}
        - {name: AZURE_FEDERATED_TOKEN_FILE, value: "${azureIdentity}"}
        - {name: AZURE_AUTHORITY_HOST, value: "${azureCloud.login}"}
  withVersion(base): ${base}v${first(swift.authVersion, unknownPlace('the version of the API comes from the cloud credentials'))}
  swiftSetting(name, value): "${ifSet('REGISTRY_STORAGE_SWIFT_' + name, swiftValue(name, value))}"
  swiftEnv:
    - {name: REGISTRY_STORAGE_SWIFT_CONTAINER, value: "${given(swift.container)}"}
    - {name: REGISTRY_STORAGE_SWIFT_AUTHURL, value: "${swiftURL}"}
    - {name: REGISTRY_STORAGE_SWIFT_AUTHVERSION, value: "${swiftVersion}"}
    - $each: "['USERNAME', 'PASSWORD', 'APPLICATIONCREDENTIALID', 'APPLICATIONCREDENTIALNAME', 'APPLICATIONCREDENTIALSECRET']"
      $as: key
      $then: ${secretEnv('REGISTRY_STORAGE_SWIFT_' + key)}
    # An older release may have it by a backport.
    - $if: liveVariable('REGISTRY_STORAGE_SWIFT_TOKENID') != null || since('4.20')
      $then: ${secretEnv('REGISTRY_STORAGE_SWIFT_TOKENID')}
    - ${swiftSetting('DOMAIN', swift.domain)}
    - ${swiftSetting('DOMAINID', swift.domainID)}
    - ${swiftSetting('TENANT', swift.tenant)}
    - ${swiftSetting('TENANTID', swift.tenantID)}
    - ${swiftSetting('REGION', swift.regionName)}
  storageEnv:
    - {name: REGISTRY_STORAGE, value: "${first(driver, unknown('the resource leaves the storage to the operator'))}"}
    - {$if: local, name: REGISTRY_STORAGE_FILESYSTEM_ROOTDIRECTORY, value: /registry}
    - {$if: driver == 's3', name: REGISTRY_STORAGE_S3_CREDENTIALSCONFIGPATH, value: /var/run/secrets/cloud/credentials}
    - {$if: "uses('s3', s3)", $then: [$each: s3Env]}
    - {$if: "uses('s3', storage.ibmcos)", $then: [$each: ibmEnv]}
    - {$if: "uses('azure', azure)", $then: [$each: azureEnv]}
    - {$if: "uses('swift', swift)", $then: [$each: swiftEnv]}
    - $if: driver == 'gcs'
      $then:
        - {name: REGISTRY_STORAGE_GCS_BUCKET, value: "${given(storage.gcs.bucket)}"}
        - {name: REGISTRY_STORAGE_GCS_KEYFILE, value: /gcs/keyfile}
    - $if: driver == 'oss'
      $then:
        - {name: REGISTRY_STORAGE_OSS_BUCKET, value: "${given(storage.oss.bucket)}"}
        - ${unknownPlace('of OSS, only the driver and the bucket are checked')}
    # The registry does not start with the variables of two drivers, so even those added by hand must go.
    - $each: registry.env.filter(e, cloudDrivers.exists(d, d != driver && isOfDriver(e, d)))
      $as: stale
      $then: {$if: "isOfDriver(stale, driver)", name: "${stale.name}"}
    - {$if: leftToOperator, $then: [$each: "registry.env.filter(e, isOfStorage(e))"]}
  storageMounts:
    - {$if: local, name: registry-storage, mountPath: /registry}
    - {$if: "driver in ['s3', 'oss']", name: "${privateSecret}", mountPath: /var/run/secrets/cloud, readOnly: true}
    - {$if: hasCloudFront, name: registry-cloudfront, mountPath: /etc/docker/cloudfront, readOnly: true}
    - {$if: driver == 'gcs', name: registry-storage-keyfile, mountPath: /gcs}
    - {$if: leftToOperator, $then: [$each: "registry.volumeMounts.filter(m, isStorageVolume(m.name))"]}
  storageVolumes:
    - $if: local
      name: registry-storage
      emptyDir: {$if: claimName == null, $then: {}}
      persistentVolumeClaim: {$if: claimName != null, claimName: "${claimName}"}
    - $if: driver in ['s3', 'oss']
      name: ${privateSecret}
      secret: {secretName: "${credentials}", optional: false}
    - $if: hasCloudFront
      name: registry-cloudfront
      secret:
        secretName: ${s3.cloudFront.privateKey.name}
        items: [{key: "${s3.cloudFront.privateKey.key}", path: private.pem}]
        optional: false
    - $if: driver == 'gcs'
      name: registry-storage-keyfile
      secret:
        secretName: ${credentials}
        items: [{key: REGISTRY_STORAGE_GCS_KEYFILE, path: keyfile}]
        optional: false
    - {$if: leftToOperator, $then: [$each: "running.volumes.filter(v, isStorageVolume(v.name))"]}
  placeVariables:
    filesystem: [ROOTDIRECTORY]
    s3: [BUCKET, REGION, REGIONENDPOINT, ROOTDIRECTORY]
    gcs: [BUCKET, ROOTDIRECTORY]
    azure: [ACCOUNTNAME, CONTAINER, REALM, ROOTDIRECTORY]
    swift: [CONTAINER, AUTHURL, DOMAIN, DOMAINID, TENANT, TENANTID, REGION, PREFIX]
    oss: [BUCKET, REGION, ENDPOINT, ROOTDIRECTORY]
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
    $restartLosesData: >-
      liveDriver == 'inmemory'
      || (!(liveDriver in cloudDrivers) && running.volumes.exists(v, v.name == 'registry-storage' && v.emptyDir != null))
    $dataLocation:
      - spec.template.spec.containers[registry].env[REGISTRY_STORAGE]
      - $each: placeVariables[liveDriver]
        $as: name
        $then: spec.template.spec.containers[registry].env[REGISTRY_STORAGE_${liveDriver.upperAscii()}_${name}]
      - $if: liveDriver == 'filesystem'
        $then:
          - spec.template.spec.containers[registry].volumeMounts[/registry]
          - spec.template.spec.volumes[registry-storage]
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
                - $each: storageMounts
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
            - $each: storageVolumes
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
