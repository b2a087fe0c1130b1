package controller

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// read takes the desired objects and the leftovers from the cache.
func (r *run) read(ctx context.Context) error {
	for _, m := range r.members {
		if err := m.load(ctx, m.readCached); err != nil {
			return err
		}
	}
	if err := r.markOutsiders(ctx); err != nil {
		return err
	}
	var claims []client.Object
	for _, example := range r.Owns {
		kind, others, err := r.addLeftovers(ctx, example)
		if err != nil {
			return fmt.Errorf("listing %T: %w", example, err)
		}
		switch kind {
		case schema.GroupKind{Kind: claimKind}:
			claims, r.hasClaims = others, true
		case autoscalerKind:
			r.autoscalers = others
		}
	}
	if err := r.addClaims(claims); err != nil {
		return err
	}
	return r.readCRDs(ctx)
}

// refresh reads every member again, past the cache.
func (r *run) refresh(ctx context.Context) error {
	for _, m := range r.members {
		if err := m.load(ctx, m.readFresh); err != nil {
			return err
		}
	}
	r.isFresh = true
	if err := r.markOutsiders(ctx); err != nil {
		return err
	}
	return r.readClaims(ctx)
}

func (m *member) load(ctx context.Context, read reader) error {
	live, err := read(ctx)
	if apierrors.IsNotFound(err) {
		m.see(nil)
		return nil
	}
	if err == nil && m.role == asDesired && live.GetDeletionTimestamp() == nil {
		err = m.refuseRival(live)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", m.label(), err)
	}
	m.see(live)
	return nil
}

// addLeftovers also gives the kind's other objects. They are the cache's own, and must not be changed.
func (r *run) addLeftovers(ctx context.Context, example client.Object) (_ schema.GroupKind, others []client.Object, _ error) {
	kind, err := r.Client.GroupVersionKindFor(example)
	if err != nil {
		return kind.GroupKind(), nil, err
	}
	list, err := r.listFor(example, kind.GroupVersion().WithKind(kind.Kind+"List"))
	if err == nil {
		// Most of a namespace belongs to others, so only the leftovers are copied out of the cache.
		err = r.Client.List(ctx, list, client.InNamespace(r.owner.desired.GetNamespace()), client.UnsafeDisableDeepCopyOption(true))
	}
	if err != nil {
		return kind.GroupKind(), nil, err
	}
	others = []client.Object{}
	err = meta.EachListItem(list, func(item runtime.Object) error {
		object := item.(client.Object)
		if controller := metav1.GetControllerOfNoCopy(object); controller != nil && r.isToOwner(*controller) {
			return r.add(object, asLeftover)
		}
		others = append(others, object)
		return nil
	})
	return kind.GroupKind(), others, err
}

// add makes a member of a live object, unless it is one already.
func (r *run) add(live client.Object, as role) error {
	added, err := r.newMember(live, as)
	if err == nil && !slices.ContainsFunc(r.members, added.isSameObject) {
		r.members = append(r.members, added)
	}
	return err
}

func (r *run) listFor(example client.Object, kind schema.GroupVersionKind) (client.ObjectList, error) {
	if _, isUnstructured := example.(runtime.Unstructured); isUnstructured {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(kind)
		return list, nil
	}
	list, err := r.Client.Scheme().New(kind)
	if err != nil {
		return nil, err
	}
	return list.(client.ObjectList), nil
}
