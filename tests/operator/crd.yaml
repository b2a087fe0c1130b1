apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: galleries.example.com
spec:
  group: example.com
  names: {kind: Gallery, plural: galleries}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                image: {type: string}
                replicas: {type: integer, minimum: 1, default: 1}
                logLevel: {type: string, enum: [info, debug]}
                headless: {type: boolean}
                tier: {type: string}
                theme: {type: string}
                banner: {type: string}
                loginSecret: {type: string}
                comment: {type: string, description: The operator does not read this.}
                cache:
                  type: object
                  properties:
                    enabled: {type: boolean}
                    size: {type: string}
                ingress:
                  type: object
                  properties:
                    host: {type: string}
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
