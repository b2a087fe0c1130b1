# What the pairs lack: the other verdicts, and a CRD that loses status writes.
---
{apiVersion: example.com/v1, kind: Shelf, metadata: {name: paused, namespace: attic}, spec: {paused: true}}
---
{apiVersion: example.com/v1, kind: Shelf, metadata: {name: malformed, namespace: attic}, spec: {paused: "no"}}
---
{apiVersion: example.com/v1, kind: Hall, metadata: {name: annex}, spec: {port: 80}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: shelves.example.com}
spec:
  group: example.com
  names: {kind: Shelf, plural: shelves}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object}}}}
