// Package specdrift finds drift between Kubernetes objects and what they should be, and makes
// the JSON Patch that ends it. It does no I/O, has nothing to close, and is safe for concurrent
// use.
//
// [Compare] holds a desired object against the live one, and [CompareAll] does so for all the
// objects of one owner. [Spec.Check] derives the desired objects from a custom resource first.
// Finding drift is a result, not an error.
//
// # Objects
//
// Wherever a function takes an object as any, it may be a typed Kubernetes object, an
// unstructured one, a map, or JSON text in a []byte or [encoding/json.RawMessage]. It is never
// changed. Typed objects usually lack their kind, which is filled in for the types of k8s.io/api,
// for CustomResourceDefinitions, and for the resource that a spec or a CRD describes. Set the
// TypeMeta of any other.
//
// It is all Go, and needs neither cgo nor any other module.
package specdrift
