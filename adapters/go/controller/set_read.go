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
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// read takes the desired objects and the leftovers from the cache.
func (r *run) read(ctx context.Context) error {
	for _, m := range r.members {
		if err := m.load(ctx, m.readCached); err != nil {
			return err
		}
	}
	for _, kind := range r.Owns {
		if err := r.addLeftovers(ctx, kind); err != nil {
			return fmt.Errorf("listing %T: %w", kind, err)
		}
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
	return nil
}

func (m *member) load(ctx context.Context, read reader) error {
	live, err := read(ctx)
	if apierrors.IsNotFound(err) {
		m.see(nil)
		return nil
	}
	if err == nil && !m.isLeftover && live.GetDeletionTimestamp() == nil {
		err = m.refuseRival(live)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", m.label(), err)
	}
	m.see(live)
	return nil
}

func (r *run) addLeftovers(ctx context.Context, example client.Object) error {
	list, err := r.listFor(example)
	if err != nil {
		return err
	}
	// Most of a namespace belongs to others, so only the leftovers are copied out of the cache.
	err = r.Client.List(ctx, list, client.InNamespace(r.owner.GetNamespace()), client.UnsafeDisableDeepCopyOption(true))
	if err != nil {
		return err
	}
	return meta.EachListItem(list, func(item runtime.Object) error {
		if !metav1.IsControlledBy(item.(client.Object), r.owner) {
			return nil
		}
		t, err := newTask(r.Client, item.(client.Object), &r.Options)
		if err == nil && !slices.ContainsFunc(r.members, func(m *member) bool { return m.isSameObject(t) }) {
			r.members = append(r.members, &member{task: t, isLeftover: true, live: t.desired})
		}
		return err
	})
}

func (r *run) listFor(example client.Object) (client.ObjectList, error) {
	kind, err := r.Client.GroupVersionKindFor(example)
	if err != nil {
		return nil, err
	}
	kind.Kind += "List"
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

func (t *task) isSameObject(other *task) bool {
	return t.kind().GroupKind() == other.kind().GroupKind() &&
		client.ObjectKeyFromObject(t.desired) == client.ObjectKeyFromObject(other.desired)
}
