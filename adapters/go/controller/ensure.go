// Package controller gives controller-runtime operators one call in place of their update code:
// [Set.Ensure] for all the objects of an owner, or [Ensure] for a single object.
package controller

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Options adjust [Ensure] and a [Set]. A nil *Options means the defaults.
type Options struct {
	// APIReader reads past the cache: pass the manager's GetAPIReader() if the cache strips
	// managedFields, or holds unstructured objects.
	APIReader client.Reader
	// Strict removes every extra entry, whoever wrote it. It needs no managedFields.
	Strict bool
	// AllowDataLoss lets [Ensure] take a step that could lose data, as by unhooking a claim. It has
	// no effect in a Set, which takes a [Consent] for each object.
	AllowDataLoss bool
	// FieldManager is the name under which it writes. The default is "specdrift".
	FieldManager string
	// Manager is another name that the operator has, or had, in managedFields. By default it is
	// that of whoever wrote an object's owner reference.
	Manager string
	// Rules is a rules file as JSON: waivers and image rewrites.
	Rules json.RawMessage
	// ShowValues puts the values that differ into messages and reports, which otherwise have only
	// their paths. Secret values stay hidden.
	ShowValues bool
}

func (o *Options) fieldManager() string {
	return cmp.Or(o.FieldManager, defaultFieldManager)
}

// Ensure creates the desired object, or patches the live one to match it, as a [Set] of one object
// would. desired is the whole object as you would create it, with its owner references, and is not
// changed. What it no longer has is removed, and what others have added is kept.
//
// Drift that it cannot or may not correct is a [Result] and not an error, so that the reconcile
// is not repeated in vain. If the object changes under it, it reads again, up to five times.
func Ensure(ctx context.Context, c client.Client, desired client.Object, options *Options) (Result, error) {
	return EnsureWith(ctx, c, Consent{}, desired, options)
}

// EnsureWith is [Ensure] with a consent.
func EnsureWith(ctx context.Context, c client.Client, consent Consent, desired client.Object, options *Options) (Result, error) {
	set := &Set{Client: c}
	if options != nil {
		set.Options = *options
	}
	r, err := set.With(consent).newRun(nil, []client.Object{desired})
	if err == nil && len(r.members) == 0 {
		err = errNothingDesired
	}
	if err != nil {
		return Result{}, err
	}
	m := r.members[0]
	if set.AllowDataLoss {
		r.consent.DataLoss = append(slices.Clone(consent.DataLoss), m.name())
	}
	if err = r.reconcile(ctx); err != nil || m.err != nil {
		return Result{}, cmp.Or(err, m.err)
	}
	return r.singleResult(m), nil
}

// singleResult tells what still differs, or else the last write.
func (r *run) singleResult(m *member) Result {
	result, differs := r.remainder(m)
	if !differs && len(m.writes) > 0 {
		result = m.writes[len(m.writes)-1]
	} else if !differs {
		result = Result{Outcome: Unchanged, Message: m.label() + " is in sync"}
	}
	if result.Object = m.live; m.isSecret() {
		result.Object = m.reference()
	}
	return result
}
