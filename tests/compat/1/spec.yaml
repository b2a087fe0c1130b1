# Every key, form and function of format version 1. Nothing in this folder may be edited.
specdrift: 1
name: shelf
description: A made-up operator
verified: [v2, v1]
resource: {group: example.com, kind: Shelf, plural: shelves, versions: [v1, v1beta1]}
managers: [shelf-operator]
params: {image: The default image, proxy: The image of the proxy, region: Where it runs}
inputs:
  theme: {apiVersion: v1, kind: ConfigMap, name: "${spec.theme}", namespace: themes}
  keys: {apiVersion: v1, kind: Secret, name: keys, metadataOnly: true}
  classes: {apiVersion: storage.k8s.io/v1, kind: StorageClass, clusterScoped: true}
releases:
  - {name: v2, if: "!owned.exists(o, o.metadata.labels.old == 'yes')"}
  - {name: v1}
skip: [{if: spec.paused, reason: it is paused}]
refuse: [{if: first(spec.title) == null, reason: a shelf needs a title}]
sensitive: [spec.pin]
ignored:
  - spec.colour
  - {path: spec.width, if: release == 'v2', reason: v2 has one width}
unchecked:
  - spec.plugins
  - {path: spec.cloud, if: "true", reason: it is not followed}
exhaustive: [ConfigMap]
owns: live.metadata.labels.shelf == metadata.name
let:
  name: metadata.name
  cut(text, length): text.substring(0, length)
fragments:
  labels: {app: shelf}
  probe(path): {httpGet: {path: "${path}", port: 8080}}
objects:
  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: ${name}
      labels: {$base: "${labels}", tier: web, $overlay: "${spec.labels}"}
      annotations:
        ${name}.example.com/url: https://${any('pending')}/books
        hash: ${any()}
    $restartLosesData: "!has(spec.storage)"
    spec:
      replicas: ${first(spec.replicas, 1)}
      template:
        spec:
          containers:
            - name: server
              image: ${first(spec.image, params.image)}
              args:
                - $if: spec.headless
                  $then: [--headless, --quiet]
                  $else: --viewer
                - {$each: spec.mirrors, $as: mirror, $then: "--mirror=${mirror}"}
              livenessProbe: ${probe('/alive')}
              envFrom: [{secretRef: {name: "${referenced('config-')}"}}]
              env:
                - $ordered: true
                - {name: TITLE, value: "${cut(spec.title, 5)}"}
                - {name: PIN, value: "${spec.pin}"}
                - {name: REGION, value: "${params.region}"}
                - {name: SETTINGS, value: {$json: '{"title": "${spec.title}", "open": true}'}}
                - $each: spec.env
            - {$if: "!spec.headless", name: viewer, image: "example.com/viewer:1"}
            - {name: proxy, image: "${params.proxy}", workingDir: "${unknown('it is chosen at random')}"}
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: "${name}-${topic}"}
    $each: spec.topics
    $as: topic
    $if: topic != 'hidden'
    data: {topic: "${topic}"}
  - apiVersion: example.com/v1
    kind: Catalogue
    metadata: {name: "${metadata.namespace}-${name}"}
    $clusterScoped: true
    spec:
      $$escaped: $${plain}
      given: ${[status.phase, release, live.spec.own, theme.data.font, keys.metadata.name, size(classes)]}
      arithmetic: ${[-1 + 2 * 3, 7 / 2, 7 % 2, 1.5 - 1.0]}
      logic: ${[1 < 2, 2 <= 1, 2 > 1, 1 >= 2, 1 == 1 && 1 != 1, !true || 'a' in ['a']]}
      choice: "${spec.headless ? {'a': 1}['a'] : 2}"
      nulls: ${[spec.no.such.field == null, spec.topics[9] == null, size(spec.nothing)]}
      text: ${['ab'.contains('b'), 'ab'.startsWith('b'), 'ab'.endsWith('b'), 'a,b'.split(',').join('-').upperAscii()]}
      lists: ${[[1, 2].all(x, x > 1), [1, 2].exists(x, x > 1), [3, 1, 3, 0].filter(x, x > 0).map(x, x * 2).distinct().sort(), last([1, 2])]}
      conversions: ${[string(1), int('2'), quantity('1500m'), goDuration('90s')]}
