package controller

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const defaultFieldManager = "specdrift"

// A role is the reason why an object takes part in a call.
type role int

const (
	asDesired role = iota
	asLeftover
	asClaim // A StatefulSet made it. It may be patched, and is never deleted.
)

// A member is one object of a call, and makes the requests about it.
type member struct {
	set     *Set
	role    role
	desired client.Object // A copy, with its kind. In other roles it only names the object.
	live    client.Object // With its kind, or nil if it is missing.

	// outsideOwner is the owner of a desired object that is outside its namespace, and so cannot refer to it.
	outsideOwner *metav1.OwnerReference
	// otherOwner is the mark on such an object, if it names another owner that still exists.
	otherOwner string

	// The same two as the detector gets them, made when they are first needed.
	digestedDesired, digestedLive client.Object

	writes       []Result        // What this call has written.
	patchedPaths map[string]bool // The findings that its patches were for.
	dryRunError  error           // Why the last dry run gave no answer.
	err          error
}

func (s *Set) newMember(object client.Object, as role) (*member, error) {
	kind, err := s.Client.GroupVersionKindFor(object)
	if err != nil {
		return nil, err
	}
	copied, err := copyOf(object)
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", kind.Kind, object.GetName(), err)
	}
	m := &member{set: s, role: as, desired: copied, patchedPaths: map[string]bool{}}
	m.desired.GetObjectKind().SetGroupVersionKind(kind)
	if as != asDesired {
		m.live = m.desired
	}
	return m, nil
}

// copyOf takes an unstructured object through JSON, as the client would. DeepCopy panics at an int
// or a map[string]string, which builders often put there.
func copyOf(object client.Object) (client.Object, error) {
	if _, isLoose := object.(*unstructured.Unstructured); !isLoose {
		return object.DeepCopyObject().(client.Object), nil
	}
	text, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	copied := &unstructured.Unstructured{}
	return copied, copied.UnmarshalJSON(text)
}

func (m *member) kind() schema.GroupVersionKind {
	return m.desired.GetObjectKind().GroupVersionKind()
}

func (m *member) is(group, kind string) bool {
	return m.kind().GroupKind() == schema.GroupKind{Group: group, Kind: kind}
}

func (m *member) isSecret() bool {
	return m.is("", "Secret")
}

func (m *member) holdsKeys() bool {
	return m.isSecret() || m.is("", "ConfigMap")
}

func (m *member) isTerminating() bool {
	return m.live != nil && m.live.GetDeletionTimestamp() != nil
}

func (m *member) isSameObject(other *member) bool {
	return m.kind().GroupKind() == other.kind().GroupKind() &&
		client.ObjectKeyFromObject(m.desired) == client.ObjectKeyFromObject(other.desired)
}

// name is how a [Consent] names the object.
func (m *member) name() string {
	return m.kind().Kind + "/" + m.desired.GetName()
}

// label is how a message names it.
func (m *member) label() string {
	name := m.desired.GetName()
	if namespace := m.desired.GetNamespace(); namespace != "" {
		name = namespace + "/" + name
	}
	return m.kind().Kind + " " + name
}

// see records the object as it now is. The client leaves the kind out of typed objects.
func (m *member) see(live client.Object) {
	if m.live, m.digestedLive = live, nil; live != nil {
		live.GetObjectKind().SetGroupVersionKind(m.kind())
	}
}

// blank gives an object with the desired one's type, kind and name, and nothing else.
func (m *member) blank() client.Object {
	object := reflect.New(reflect.TypeOf(m.desired).Elem()).Interface().(client.Object)
	object.GetObjectKind().SetGroupVersionKind(m.kind())
	object.SetNamespace(m.desired.GetNamespace())
	object.SetName(m.desired.GetName())
	return object
}

// reference gives as much of the live object as an Event needs, or nil if it is missing.
func (m *member) reference() client.Object {
	if m.live == nil {
		return nil
	}
	object := m.blank()
	object.SetUID(m.live.GetUID())
	object.SetResourceVersion(m.live.GetResourceVersion())
	return object
}

type reader func(context.Context) (client.Object, error)

func (m *member) readCached(ctx context.Context) (client.Object, error) {
	return m.readFrom(ctx, m.set.Client)
}

func (m *member) readFresh(ctx context.Context) (client.Object, error) {
	if m.set.APIReader != nil {
		return m.readFrom(ctx, m.set.APIReader)
	}
	whole := &unstructured.Unstructured{}
	whole.SetGroupVersionKind(m.kind())
	if err := m.set.uncached().Get(ctx, client.ObjectKeyFromObject(m.desired), whole); err != nil {
		return nil, err
	}
	live := m.blank()
	return live, runtime.DefaultUnstructuredConverter.FromUnstructured(whole.Object, live)
}

func (m *member) readFrom(ctx context.Context, source client.Reader) (client.Object, error) {
	live := m.blank()
	return live, source.Get(ctx, client.ObjectKeyFromObject(live), live)
}

// uncached reads unstructured objects from the server, as a manager's client does unless it is told
// to cache them.
func (s *Set) uncached() client.Reader {
	if s.APIReader != nil {
		return s.APIReader
	}
	return s.Client
}

func (m *member) create(ctx context.Context, options ...client.CreateOption) (client.Object, error) {
	created := m.desired.DeepCopyObject().(client.Object)
	err := m.set.Client.Create(ctx, created, append(options, client.FieldOwner(m.set.fieldManager()))...)
	if apierrors.IsAlreadyExists(err) {
		err = lostRace(err)
	}
	return created, err
}

func (m *member) patch(ctx context.Context, body []byte, options ...client.PatchOption) (client.Object, error) {
	stored := m.blank()
	patch := client.RawPatch(types.JSONPatchType, m.withValues(body))
	err := m.set.Client.Patch(ctx, stored, patch, append(options, client.FieldOwner(m.set.fieldManager()))...)
	if isStalePatch(err) {
		err = lostRace(err)
	}
	stored.GetObjectKind().SetGroupVersionKind(m.kind())
	return stored, err
}

func (m *member) delete(ctx context.Context) error {
	uid, version := m.live.GetUID(), m.live.GetResourceVersion()
	// A Job's pods would be left running by default.
	err := m.set.Client.Delete(ctx, m.blank(), client.Preconditions{UID: &uid, ResourceVersion: &version},
		client.PropagationPolicy(metav1.DeletePropagationBackground))
	if apierrors.IsConflict(err) {
		return lostRace(err)
	}
	return client.IgnoreNotFound(err)
}

// fieldOf gives nil for a field that is not there.
func fieldOf(object client.Object, keys ...string) any {
	fields, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	value, _, _ := unstructured.NestedFieldNoCopy(fields, keys...)
	return value
}
