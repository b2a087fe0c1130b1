---
# Source: chart
apiVersion: v1
kind: ConfigMap
metadata: &m
  name: a
  labels: {on: "1"}
data:
  <<: *m
  text: |
    one
  list: [0644, 1e3, ~, !!binary aGk=, 'x']
---
