needsUpdating: true
findings:
  - {type: missing, path: "spec.ports[81]"}
  - {type: extra, path: "spec.ports[80/TCP]"}
patch: [{op: replace, path: /spec/ports/0, value: {port: 81}}]
