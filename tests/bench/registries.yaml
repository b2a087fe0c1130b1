# A CRD for the fleet. What it checks has no bearing on the cost of a list, so it checks nothing.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: devfileregistries.registry.devfile.io}
spec:
  group: registry.devfile.io
  scope: Namespaced
  names: {kind: DevfileRegistry, plural: devfileregistries}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, x-kubernetes-preserve-unknown-fields: true}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
