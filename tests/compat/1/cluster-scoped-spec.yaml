specdrift: 1
name: hall
resource: {group: example.com, kind: Hall, plural: halls, versions: [v1], objectsIn: library}
objects:
  - {apiVersion: v1, kind: Service, metadata: {name: hall}, spec: {ports: [{port: "${spec.port}"}]}}
