# The registry of the folder headless, as a pull request that switches its viewer off would leave it.
apiVersion: registry.devfile.io/v1alpha1
kind: DevfileRegistry
metadata: {name: catalog, namespace: registry}
spec:
  headless: true
  k8s: {ingressDomain: example.com}
  telemetry: {registryName: catalog}
