// Package controller gives controller-runtime operators one call in place of their update code:
// [Set.Ensure] for all the objects of an owner, or [Ensure] for a single object.
package controller

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	specdrift "github.com/specdrift/specdrift/adapters/go"
)

const (
	fieldManager  = "specdrift"
	couldLoseData = "it could lose data"
)

// ErrNoManagedFields says that the live object has an entry that the desired one lacks, and no
// managedFields to tell a leftover from somebody's addition. [Ensure] wraps it in a
// [reconcile.TerminalError], since trying again would not help.
var ErrNoManagedFields = errors.New("it has an extra entry, and no managedFields to tell whose: " +
	"keep them in the cache, or set Options.APIReader or Options.Strict")

// Options adjust [Ensure] and a [Set]. A nil *Options means the defaults.
type Options struct {
	// APIReader reads past the cache: pass the manager's GetAPIReader() if the cache strips
	// managedFields. It is used when they matter and after a lost race. A Set also uses it before
	// it deletes, and for CRDs.
	APIReader client.Reader
	// Strict removes every extra entry, whoever wrote it. It needs no managedFields.
	Strict bool
	// AllowDataLoss lets through a step that could lose data, as by unhooking or deleting a claim.
	AllowDataLoss bool
	// Manager is the name that the operator's other writes have in managedFields. By default it
	// is that of whoever created the object.
	Manager string
	// Rules is a rules file as JSON: waivers and image rewrites.
	Rules json.RawMessage
}

func (o *Options) forDetector() *specdrift.Options {
	return &specdrift.Options{Strict: o.Strict, Manager: o.Manager, Rules: o.Rules, AllowDataLoss: o.AllowDataLoss}
}

// whyWithheld rewords the one reason in which the plan names a flag of the command line.
func (o *Options) whyWithheld(step specdrift.Step) string {
	if step.LosesData && !o.AllowDataLoss {
		return couldLoseData
	}
	return step.Withheld
}

// Ensure creates the desired object, or patches the live one to match it, as the field manager
// "specdrift". desired is the whole object as you would create it, and is not changed. What it
// no longer has is removed, and what others have added is kept.
//
// Drift that it cannot or may not correct is a [Result] and not an error, so that the reconcile
// is not repeated in vain. If the object changes under it, it reads again, up to five times.
func Ensure(ctx context.Context, c client.Client, desired client.Object, options *Options) (Result, error) {
	t, err := newTask(c, desired, options)
	if err != nil {
		return Result{}, err
	}
	result, err := t.attemptRepeatedly(ctx)
	if err != nil {
		return Result{}, fmt.Errorf("%s: %w", t.label(), err)
	}
	return result, nil
}

// task is the work on one object.
type task struct {
	Options
	client  client.Client
	desired client.Object // A copy, with its kind.
}

func newTask(c client.Client, desired client.Object, options *Options) (*task, error) {
	kind, err := c.GroupVersionKindFor(desired)
	if err != nil {
		return nil, err
	}
	t := &task{client: c, desired: desired.DeepCopyObject().(client.Object)}
	t.desired.GetObjectKind().SetGroupVersionKind(kind)
	if options != nil {
		t.Options = *options
	}
	return t, nil
}

func (t *task) kind() schema.GroupVersionKind {
	return t.desired.GetObjectKind().GroupVersionKind()
}

func (t *task) label() string {
	name := t.desired.GetName()
	if namespace := t.desired.GetNamespace(); namespace != "" {
		name = namespace + "/" + name
	}
	return t.kind().Kind + " " + name
}

func (t *task) attemptRepeatedly(ctx context.Context) (Result, error) {
	result, err := t.attempt(ctx, t.readCached)
	for attempts := 1; errors.Is(err, errLostRace) && attempts < maxAttempts; attempts++ {
		if err := pause(ctx, attempts); err != nil {
			return Result{}, err
		}
		result, err = t.attempt(ctx, t.readFresh)
	}
	return result, err
}

func (t *task) attempt(ctx context.Context, read reader) (Result, error) {
	live, err := read(ctx)
	if apierrors.IsNotFound(err) {
		return t.create(ctx)
	}
	if err != nil {
		return Result{}, err
	}
	if live.GetDeletionTimestamp() != nil {
		return Result{Terminating, t.label() + " is being deleted", live}, nil
	}
	if err := t.refuseRival(live); err != nil {
		return Result{}, err
	}
	live, report, err := t.compareWithOwners(ctx, live)
	if err != nil {
		return Result{}, err
	}
	result, err := t.correct(ctx, live, report)
	if err != nil {
		return Result{}, err
	}
	return t.adopt(ctx, result)
}

func (t *task) create(ctx context.Context, options ...client.CreateOption) (Result, error) {
	created := t.desired.DeepCopyObject().(client.Object)
	err := t.client.Create(ctx, created, append(options, client.FieldOwner(fieldManager))...)
	if apierrors.IsAlreadyExists(err) {
		err = lostRace(err)
	}
	return Result{Created, "Created " + t.label(), created}, err
}

func (t *task) compare(live client.Object) (*specdrift.Report, error) {
	options := t.forDetector()
	options.Manager = t.managerOption(live)
	return specdrift.Compare(t.desired, live, options)
}

// compareWithOwners reads the object again if the answer depends on managedFields that it lacks.
func (t *task) compareWithOwners(ctx context.Context, live client.Object) (client.Object, *specdrift.Report, error) {
	report, err := t.compare(live)
	if err != nil || t.Strict || !report.LacksManagedFields || !hasEntryOfUnknownOwner(report.Objects[0]) {
		return live, report, err
	}
	if t.APIReader == nil {
		return nil, nil, reconcile.TerminalError(ErrNoManagedFields)
	}
	if live, err = t.readFresh(ctx); err != nil {
		return nil, nil, err
	}
	report, err = t.compare(live)
	return live, report, err
}

func (t *task) correct(ctx context.Context, live client.Object, report *specdrift.Report) (Result, error) {
	drift := report.Objects[0]
	if drift.Patch == nil {
		return unpatched(report, live), nil
	}
	if step := report.Plan[0]; step.Withheld != "" {
		return withheld(t.whyWithheld(step), report, live), nil
	}
	stored, err := t.patch(ctx, drift.Patch, fieldManager)
	if err != nil {
		return Result{}, err
	}
	// The answer shows what the server kept, which an admission webhook or a schema may cut short.
	remaining, err := t.compare(stored)
	if err != nil {
		return Result{}, err
	}
	return patched(report, remaining, stored), nil
}

func (t *task) patch(ctx context.Context, body []byte, manager string, options ...client.PatchOption) (client.Object, error) {
	stored := t.blank()
	err := t.client.Patch(ctx, stored, client.RawPatch(types.JSONPatchType, body), append(options, client.FieldOwner(manager))...)
	if isStalePatch(err) {
		err = lostRace(err)
	}
	return stored, err
}
