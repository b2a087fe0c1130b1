package main

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var shelfVersion = schema.GroupVersion{Group: "example.com", Version: "v1"}

// A Shelf is a registry with a server and a viewer.
type Shelf struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              ShelfSpec   `json:"spec"`
	Status            ShelfStatus `json:"status"`
}

type ShelfSpec struct {
	// Headless leaves out the viewer.
	Headless *bool `json:"headless,omitempty"`
}

func (s ShelfSpec) isHeadless() bool {
	return s.Headless != nil && *s.Headless
}

type ShelfStatus struct {
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

type ShelfList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []Shelf `json:"items"`
}

func addShelves(scheme *runtime.Scheme) {
	scheme.AddKnownTypes(shelfVersion, &Shelf{}, &ShelfList{})
	metav1.AddToGroupVersion(scheme, shelfVersion)
}

func (s *Shelf) DeepCopyObject() runtime.Object {
	clone := &Shelf{TypeMeta: s.TypeMeta, ObjectMeta: *s.ObjectMeta.DeepCopy()}
	clone.Status.Conditions = slices.Clone(s.Status.Conditions)
	if s.Spec.Headless != nil {
		clone.Spec.Headless = new(*s.Spec.Headless)
	}
	return clone
}

func (l *ShelfList) DeepCopyObject() runtime.Object {
	clone := &ShelfList{TypeMeta: l.TypeMeta, ListMeta: *l.ListMeta.DeepCopy()}
	for _, shelf := range l.Items {
		clone.Items = append(clone.Items, *shelf.DeepCopyObject().(*Shelf))
	}
	return clone
}
