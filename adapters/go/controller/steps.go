package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	specdrift "github.com/specdrift/specdrift/adapters/go"
)

// errMustRefresh holds a deletion or an adoption back, as the cache may be behind.
var errMustRefresh = errors.New("the objects must be read again")

// converge follows the plan, and then that of the result, until no step can be taken. A recreated
// workload, for one, frees its Service's patch. It ends, since no repair is made twice.
func (r *run) converge(ctx context.Context) error {
	for races := 0; ; {
		v, err := r.look(ctx)
		if err != nil {
			return err
		}
		if r.last = v; r.first == nil {
			r.first = v
		}
		if r.ObserveOnly {
			r.restart = slices.ContainsFunc(v.Objects, func(o specdrift.Object) bool { return o.RestartsPods })
			return nil
		}
		wrote, err := r.follow(ctx, v, races+1 < maxAttempts)
		if errors.Is(err, errLostRace) {
			races++
			if err := pause(ctx, races); err != nil {
				return err
			}
		}
		if err != nil {
			if err := r.refresh(ctx); err != nil {
				return err
			}
		} else if !wrote {
			return nil
		}
	}
}

// follow takes the steps that it may. It gives an error only if the view has to be renewed.
func (r *run) follow(ctx context.Context, v *view, mayRetry bool) (wrote bool, err error) {
	// An adoption changes whose the object's fields are, so the plan comes after it.
	for _, m := range r.members {
		if m.err == nil && r.lacksOwners(m) {
			return true, r.keepUnlessStale(m, r.adopt(ctx, m), mayRetry)
		}
	}
	succeeded := make([]bool, len(v.Objects))
	for _, step := range v.Plan {
		m := v.members[step.Object]
		waits := slices.ContainsFunc(step.WaitsFor, func(i int) bool { return !succeeded[i] })
		if step.Withheld != "" || waits || m.err != nil || m.isTerminating() || !r.mayWrite(m) {
			continue
		}
		written, err := r.take(ctx, v, step)
		if err := r.keepUnlessStale(m, err, mayRetry); err != nil {
			return wrote, err
		}
		succeeded[step.Object] = written && err == nil
		wrote = wrote || written
		// The plan took it that a recreated object would only be patched.
		if written && m.lastWrite() == Recreated {
			return true, nil
		}
	}
	return wrote, nil
}

// keepUnlessStale keeps an error as the member's, and gives it back if reading again may help.
func (r *run) keepUnlessStale(m *member, err error, mayRetry bool) error {
	if err == nil || errors.Is(err, errMustRefresh) || errors.Is(err, errLostRace) && mayRetry {
		return err
	}
	m.err = fmt.Errorf("%s: %w", m.label(), r.maskError(err))
	return nil
}

func (r *run) take(ctx context.Context, v *view, step specdrift.Step) (wrote bool, err error) {
	m, drift, writes := v.members[step.Object], v.Objects[step.Object], len(v.members[step.Object].writes)
	switch last := m.lastWrite(); {
	case last == Deleted && m.role == asDesired && m.live == nil:
		return true, m.createAgain(ctx, "Recreated "+m.label())
	case last == Created || last == Recreated || last == Deleted:
	case drift.Action == specdrift.ActionCreate:
		err = m.createAs(ctx, Created, "Created "+m.label())
	case drift.Action == specdrift.ActionDelete:
		if r.whyNotDelete(v, step) == "" {
			err = r.delete(ctx, m, "Deleted "+m.label())
		}
	case drift.Action == specdrift.ActionRecreate && m.dryRunError != nil:
		err = m.dryRunError
	case r.isToRecreate(m, drift) && r.whyNotDelete(v, step) == "":
		err = r.recreate(ctx, m, v.describe(step.Object))
	case drift.Patch != nil && m.isNewRepair(drift):
		err = r.applyPatch(ctx, m, drift, v.describePatch(step.Object))
	}
	return len(m.writes) > writes, err
}

func (m *member) record(outcome Outcome, message string) {
	m.writes = append(m.writes, Result{outcome, message, m.reference()})
}

func (m *member) lastWrite() Outcome {
	if len(m.writes) == 0 {
		return ""
	}
	return m.writes[len(m.writes)-1].Outcome
}

func (m *member) createAs(ctx context.Context, outcome Outcome, message string) error {
	created, err := m.create(ctx)
	if err == nil {
		m.see(created)
		m.record(outcome, message)
	}
	return err
}

// createAgain reports the deletion and the creation as one change.
func (m *member) createAgain(ctx context.Context, message string) error {
	deletion := len(m.writes) - 1
	err := m.createAs(ctx, Recreated, message)
	if err == nil {
		m.writes = slices.Delete(m.writes, deletion, deletion+1)
	}
	return err
}

// isNewRepair tells whether the patch is for something that no earlier patch of this call was for.
// Deleting an autoscaler, for one, frees the replicas.
func (m *member) isNewRepair(drift specdrift.Object) bool {
	return len(m.patchedPaths) == 0 ||
		slices.ContainsFunc(inPatch(drift), func(f specdrift.Finding) bool { return !m.patchedPaths[f.Path] })
}

func (r *run) applyPatch(ctx context.Context, m *member, drift specdrift.Object, description string) error {
	stored, err := m.patch(ctx, drift.Patch)
	if err != nil {
		return err
	}
	for _, finding := range drift.Findings {
		m.patchedPaths[finding.Path] = m.patchedPaths[finding.Path] || isInPatch(drift, finding)
	}
	if stored.GetResourceVersion() != m.live.GetResourceVersion() {
		r.restart = r.restart || drift.RestartsPods
	} else if paths, err := r.unmoved(m, inPatch(drift), stored); err == nil && !m.triesNewObject(drift) {
		// If the dry run had failed, only this answer shows that the patch changes nothing.
		r.remember(m, drift, paths)
	}
	m.see(stored)
	m.record(Patched, "Patched "+description)
	return nil
}

func (r *run) delete(ctx context.Context, m *member, message string) error {
	if !r.isFresh {
		return errMustRefresh
	}
	if m.isStatefulSet() && r.claimsError != nil && !m.isAmong(r.consent.DataLoss) {
		return fmt.Errorf("its claims may go with it: %w", r.claimsError)
	}
	if err := m.delete(ctx); err != nil {
		return err
	}
	m.record(Deleted, message)
	m.see(nil)
	return nil
}

func (r *run) isToRecreate(m *member, drift specdrift.Object) bool {
	isListed := slices.ContainsFunc(r.Recreate, func(kind string) bool { return strings.EqualFold(kind, m.kind().Kind) })
	return drift.Action == specdrift.ActionRecreate && isListed
}

func (r *run) recreate(ctx context.Context, m *member, description string) error {
	if !r.isFresh {
		return errMustRefresh
	}
	// The server finds the name taken only after it has found the new object acceptable.
	if _, err := m.create(ctx, client.DryRunAll); err != nil && !apierrors.IsAlreadyExists(err) {
		return err
	}
	// A finalizer or a refusal may keep the new object from being created in this call.
	if err := r.delete(ctx, m, "Deleted, in order to recreate it, "+description); err != nil {
		return err
	}
	r.restart = r.restart || hasPods(m.desired)
	return m.createAgain(ctx, "Recreated "+description)
}

// whyNotDelete gives the reason to keep an object that the plan would delete or recreate, or "".
func (r *run) whyNotDelete(v *view, step specdrift.Step) string {
	m, drift := v.members[step.Object], v.Objects[step.Object]
	// Such a step stands only for the patch of the other fields.
	isPartial := !step.LosesData && slices.ContainsFunc(drift.Findings, func(f specdrift.Finding) bool { return f.Destructive })
	// Created anew, now or later, it would get another generated password, and lack what others added.
	losesKeys := m.role == asDesired && m.isSecret() || m.holdsKeys() && (len(r.createOnlyPaths(m)) > 0 || r.hasOthersKeys(m))
	switch {
	case isPartial, losesKeys && !m.isAmong(r.consent.DataLoss):
		return m.lacksConsent()
	case m.role == asClaim:
		return "its kind is not in Owns"
	// What is left over may be all that still works.
	case len(r.errors()) > 0:
		return "another step failed"
	case m.role == asLeftover && slices.ContainsFunc(v.Plan, func(s specdrift.Step) bool { return !r.mayWrite(v.members[s.Object]) }):
		return "somebody else's object stands in the place of a desired one"
	}
	return ""
}
