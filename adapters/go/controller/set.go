package controller

import (
	"context"
	"errors"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// ErrNoObjects says that nothing was desired. That is more often a builder's fault than a wish to
// delete everything, for which there is [Set.DeleteAll].
var ErrNoObjects = errors.New("no object is desired: to delete all of an owner's objects, call DeleteAll")

var errNothingDesired = reconcile.TerminalError(ErrNoObjects)

// A Set keeps all the objects of an owner as they are desired. Make one for each controller and
// keep it in the reconciler, since it remembers CRDs and the answers to dry runs, for up to
// 16,384 objects. Goroutines may share it. Do not copy or change it after its first use.
type Set struct {
	// Client is the manager's client.
	Client client.Client
	// Owns has an empty object of each kind whose leftovers are deleted. A leftover is an object
	// that the owner controls and that is not desired. List only kinds that the cluster serves.
	Owns []client.Object
	// CreateOnly lists the fields that are written at creation and then left alone, such as a
	// generated password. It maps "Kind" or "Kind/name" to paths, as in {"Secret": {"data.password"}}.
	//
	// A kind named here, in Recreate or in a [Consent] must be in the client's scheme, in Owns or among
	// the desired objects. Add an unstructured kind that is not always desired with AddKnownTypeWithName.
	CreateOnly map[string][]string
	// Recreate lists the kinds that may be deleted and created anew when an immutable field differs.
	// The server tries the new object first, as a dry run. A claim cannot be listed.
	Recreate []string
	// ObserveOnly reports what differs, and sends no write and no dry run.
	ObserveOnly bool
	Options

	memory memory
}

// A Call is a [Set] together with a [Consent].
type Call struct {
	set     *Set
	consent Consent
}

// With gives the Set's methods with a consent. The Set itself does not keep it.
func (s *Set) With(consent Consent) Call {
	return Call{s, consent}
}

// Ensure creates, patches and deletes until the owner has the desired objects, in the order of the
// detector's plan. Each is whole, as you would create it, and is not changed. Nil ones are passed
// over, and if none is left the error is [ErrNoObjects]. It gives each the owner's namespace if it
// needs one, and the controller reference.
//
// Drift that it cannot or may not correct is in the result, and is not an error. If the server
// refuses a write, the steps that do not depend on it are still taken, nothing more is deleted,
// and the result comes with the error. It does nothing for an owner that is being deleted.
func (s *Set) Ensure(ctx context.Context, owner client.Object, desired ...client.Object) (SetResult, error) {
	return s.With(Consent{}).Ensure(ctx, owner, desired...)
}

// Ensure is [Set.Ensure] with the consent.
func (c Call) Ensure(ctx context.Context, owner client.Object, desired ...client.Object) (SetResult, error) {
	if owner.GetDeletionTimestamp() != nil {
		return undecided(owner, Terminating, "It is being deleted"), nil
	}
	if !slices.ContainsFunc(desired, isPresent) {
		return undecided(owner, Failed, couldNotCompare), errNothingDesired
	}
	return c.reconcileTo(ctx, owner, desired)
}

// DeleteAll deletes the objects that the owner controls, of the kinds in Owns. One that holds data
// stays unless [Set.With] consents to its loss.
func (s *Set) DeleteAll(ctx context.Context, owner client.Object) (SetResult, error) {
	return s.With(Consent{}).DeleteAll(ctx, owner)
}

// DeleteAll is [Set.DeleteAll] with the consent.
func (c Call) DeleteAll(ctx context.Context, owner client.Object) (SetResult, error) {
	if len(c.set.Owns) == 0 {
		return undecided(owner, Failed, couldNotCompare), reconcile.TerminalError(errors.New("DeleteAll deletes the kinds in Owns, which is empty"))
	}
	return c.reconcileTo(ctx, owner, nil)
}

func (c Call) reconcileTo(ctx context.Context, owner client.Object, desired []client.Object) (SetResult, error) {
	r, err := c.newRun(owner, desired)
	if err != nil {
		return undecided(owner, Failed, couldNotCompare), err
	}
	if err := r.reconcile(ctx); err != nil {
		return r.unfinished(), err
	}
	result, err := r.result()
	return result, errors.Join(append(r.errors(), err)...)
}
