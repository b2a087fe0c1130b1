# What the operator in tests/operator derives, but for its Secret and its Ingress.
specdrift: 1
name: gallery
trustOperator: true
resource: {group: example.com, kind: Gallery, plural: galleries, versions: [v1]}
exhaustive: [Service]
objects:
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: "${metadata.name}"}
    spec:
      replicas: ${first(spec.replicas, 1)}
      template:
        metadata:
          labels: {app: "${metadata.name}", tier: "${spec.tier}"}
        spec:
          containers:
            - name: gallery
              image: ${spec.image}
              env:
                - {name: LOG_LEVEL, value: "${first(spec.logLevel, 'info')}"}
                - {$if: spec.headless, name: HEADLESS, value: "true"}
  - apiVersion: v1
    kind: Service
    metadata: {name: "${metadata.name}"}
    spec:
      ports: [{port: 80}]
  - $if: spec.cache.enabled
    apiVersion: v1
    kind: Service
    metadata: {name: "${metadata.name}-cache"}
    spec:
      ports: [{port: 6379}]
