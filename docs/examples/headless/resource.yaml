# This registry used to be headless. Someone has switched the viewer back on.
apiVersion: registry.devfile.io/v1alpha1
kind: DevfileRegistry
metadata: {name: catalog, namespace: registry}
spec:
  headless: false
  k8s: {ingressDomain: example.com}
  telemetry: {registryName: catalog}
status:
  url: https://catalog-devfile-registry-registry.example.com
