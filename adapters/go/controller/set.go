package controller

import (
	"context"
	"errors"
	"reflect"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

// A Set keeps all the objects of an owner as they are desired. Make one for each controller and
// keep it in the reconciler, since it remembers CRDs and the answers to dry runs. Goroutines may
// share it. Do not copy or change it after its first use.
type Set struct {
	// Client is the manager's client.
	Client client.Client
	// Owns has an empty object of each kind whose leftovers are deleted. A leftover is an object
	// that the owner controls and that is not desired.
	Owns []client.Object
	// CreateOnly lists the fields that are written at creation and then left alone, such as a
	// generated password. It maps "Kind" or "Kind/name" to paths, as in {"Secret": {"data.password"}}.
	CreateOnly map[string][]string
	// Recreate lists the kinds that may be deleted and created anew when an immutable field differs.
	// A PersistentVolumeClaim never is.
	Recreate []string
	// ObserveOnly reports what differs, and sends no write and no dry run.
	ObserveOnly bool
	Options

	memory memory
}

// Ensure creates, patches and deletes until the owner has the desired objects, in the order of the
// detector's plan. Each is whole, as you would create it, and is not changed. Nil ones are passed
// over. It gives each the owner's namespace if it needs one, and the controller reference.
//
// Drift that it cannot or may not correct is in the result, and is not an error. If the server
// refuses a write, the steps that do not depend on it are still taken, nothing more is deleted,
// and the result comes with the error. It does nothing for an owner that is being deleted.
func (s *Set) Ensure(ctx context.Context, owner client.Object, desired ...client.Object) (SetResult, error) {
	if owner.GetDeletionTimestamp() != nil {
		return undecided(owner, Terminating, "It is being deleted"), nil
	}
	r, err := s.newRun(owner, desired)
	if err != nil {
		return undecided(owner, Failed, couldNotCompare), err
	}
	if err = r.read(ctx); err == nil {
		err = r.converge(ctx)
	}
	if err != nil {
		return r.unfinished(), err
	}
	result, err := r.result()
	return result, errors.Join(append(r.errors(), err)...)
}

// run is one call of Set.Ensure.
type run struct {
	*Set
	owner   client.Object // A copy, with its kind.
	members []*member     // The desired objects, and then the leftovers.
	crds    []any
	isFresh bool // Whether the live objects were read past the cache.
	restart bool // Whether a step has restarted pods or, when observing, would.

	// The first view shows what this call set out to mend, and the last what remains.
	first, last *view
}

// A member is one object of the set.
type member struct {
	*task
	isLeftover bool
	live       client.Object // With its kind, or nil if it is missing.
	done       Result        // The write that this call made, if any.
	err        error
}

func (s *Set) newRun(owner client.Object, desired []client.Object) (*run, error) {
	ofOwner, err := newTask(s.Client, owner, nil)
	if err != nil {
		return nil, err
	}
	r := &run{Set: s, owner: ofOwner.desired}
	for _, object := range desired {
		if object == nil || reflect.ValueOf(object).IsNil() {
			continue
		}
		t, err := newTask(s.Client, object, &s.Options)
		if err == nil {
			err = r.bindToOwner(t.desired)
		}
		if err != nil {
			return nil, err
		}
		r.members = append(r.members, &member{task: t})
	}
	return r, nil
}

// Kubernetes lets a namespaced owner own only what is in its namespace.
func (r *run) bindToOwner(object client.Object) error {
	home := r.owner.GetNamespace()
	if home != "" && object.GetNamespace() == "" {
		isNamespaced, err := r.Client.IsObjectNamespaced(object)
		if err != nil {
			return err
		}
		if isNamespaced {
			object.SetNamespace(home)
		}
	}
	if home != "" && object.GetNamespace() != home {
		return nil
	}
	return controllerutil.SetControllerReference(r.owner, object, r.Client.Scheme())
}

func (r *run) errors() (all []error) {
	for _, m := range r.members {
		if m.err != nil {
			all = append(all, m.err)
		}
	}
	return all
}

// see records the object as it now is. The client leaves the kind out of typed objects.
func (m *member) see(live client.Object) {
	if m.live = live; live != nil {
		live.GetObjectKind().SetGroupVersionKind(m.kind())
	}
}

func (m *member) isTerminating() bool {
	return m.live != nil && m.live.GetDeletionTimestamp() != nil
}
