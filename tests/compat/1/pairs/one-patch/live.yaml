{apiVersion: v1, kind: Service, metadata: {name: hall, namespace: library}, spec: {ports: [{port: 80}]}}
