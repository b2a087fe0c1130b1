package controller

import (
	"context"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	specdrift "github.com/specdrift/specdrift/adapters/go"
)

// run is the work of one call.
type run struct {
	*Set
	consent    Consent
	owner      *member   // It is nil in [Ensure], whose object brings its own owner references.
	members    []*member // The desired objects come first.
	createOnly []specdrift.Place
	crds       []any
	secrets    secretValues
	isFresh    bool // Whether the live objects were read past the cache.
	restart    bool // Whether a step has restarted pods or, when observing, would.

	// autoscalers has the namespace's autoscalers that are no members. It is nil unless that kind is
	// in Owns.
	autoscalers []client.Object
	hasClaims   bool  // Whether the claims of the StatefulSets have been asked for.
	claimsError error // Why they could not be read.

	// The first view shows what this call set out to mend, and the last what remains.
	first, last *view
}

func isPresent(object client.Object) bool {
	return object != nil && !reflect.ValueOf(object).IsNil()
}

func (c Call) newRun(owner client.Object, desired []client.Object) (r *run, err error) {
	r = &run{Set: c.set, consent: c.consent, secrets: secretValues{}}
	if owner != nil {
		if r.owner, err = r.newMember(owner, asDesired); err != nil {
			return nil, err
		}
	}
	for _, object := range desired {
		if !isPresent(object) {
			continue
		}
		m, err := r.newMember(object, asDesired)
		if err == nil {
			err = r.place(m)
		}
		if err != nil {
			return nil, err
		}
		r.members = append(r.members, m)
	}
	if err := r.readSettings(); err != nil {
		return nil, reconcile.TerminalError(err)
	}
	return r, nil
}

// place gives the object the namespace and the owner that it can have. Kubernetes lets a namespaced
// owner own only what is in its namespace.
func (r *run) place(m *member) error {
	object, home := m.desired, ""
	if r.owner != nil {
		home = r.owner.desired.GetNamespace()
	}
	isNamespaced, err := r.Client.IsObjectNamespaced(object)
	switch {
	case meta.IsNoMatchError(err) && (object.GetNamespace() != "" || home == ""):
		// A fake client knows the scope of no kind, so the builder's word counts.
	case err != nil:
		return err
	case !isNamespaced:
		object.SetNamespace("")
	case object.GetNamespace() == "":
		object.SetNamespace(home)
	}
	if r.owner == nil {
		return nil
	}
	if home != "" && object.GetNamespace() != home {
		object.SetOwnerReferences(slices.DeleteFunc(object.GetOwnerReferences(), r.isToOwner))
		m.outsideOwner = metav1.NewControllerRef(r.owner.desired, r.owner.kind())
		return nil
	}
	return controllerutil.SetControllerReference(r.owner.desired, object, r.Client.Scheme())
}

func (r *run) isToOwner(reference metav1.OwnerReference) bool {
	return isSameOwner(reference, *metav1.NewControllerRef(r.owner.desired, r.owner.kind()))
}

func (r *run) reconcile(ctx context.Context) error {
	if err := r.read(ctx); err != nil {
		return err
	}
	return r.converge(ctx)
}

func (r *run) errors() (all []error) {
	for _, m := range r.members {
		if m.err != nil {
			all = append(all, m.err)
		}
	}
	return all
}
