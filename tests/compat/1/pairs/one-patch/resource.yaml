{apiVersion: example.com/v1, kind: Hall, metadata: {name: main}, spec: {port: 81}}
