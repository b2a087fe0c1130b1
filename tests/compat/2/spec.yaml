# The keys and functions that format version 1 has gained since the folder 1. Nothing here may be edited.
specdrift: 1
name: shelf
resource: {group: example.com, kind: Shelf, plural: shelves, versions: [v1]}
managers: [shelf-operator]
params: {image: The default image}
operator:
  labels: {app: shelf-operator}
  image: /shelf-operator[:@]
  watches: WATCH_NAMESPACE
  params: {image: SHELF_IMAGE}
version: operator.version
releases: [{name: "2", if: "declares('spec.database')", evidence: run}]
errorConditions: [{type: Degraded, status: "True", if: "condition.reason != 'Rolling'"}]
skip: [{if: spec.paused, reason: it is paused}]
unchecked: [spec.plugins]
objects:
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: "${metadata.name}"}
    $restartLosesData: spec.database == null
    $dataLocation: ["spec.template.spec.containers[server].env[DATABASE]"]
    spec:
      template:
        spec:
          containers:
            - name: server
              image: ${params.image}
              env:
                - {name: REGION, value: "${operator.env.REGION}"}
                - {$if: spec.database != null, name: DATABASE, value: "${spec.database}"}
                - $if: spec.login != null
                  name: LOGIN
                  valueFrom: {secretKeyRef: {name: "${spec.login}", key: user}}
  - {$if: spec.index, apiVersion: v1, kind: ConfigMap, metadata: {name: "${metadata.name}-index"}}
