package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	specdrift "github.com/specdrift/specdrift/adapters/go"
)

// errMustRefresh holds a deletion back, as the cache may be behind on what uses the object.
var errMustRefresh = errors.New("the objects must be read again")

// converge follows the plan, and then that of the result, until no step can be taken. A recreated
// workload, for one, frees its Service's patch. It ends, since each object is written only once.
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
			r.adoptAll(ctx)
			return nil
		}
	}
}

// follow takes the steps that it may. It gives an error only if the view has to be renewed.
func (r *run) follow(ctx context.Context, v *view, mayRetry bool) (wrote bool, err error) {
	succeeded := make([]bool, len(v.Objects))
	for _, step := range v.Plan {
		m := v.members[step.Object]
		waits := slices.ContainsFunc(step.WaitsFor, func(i int) bool { return !succeeded[i] })
		isWritten := m.done.Outcome != "" && !m.awaitsRecreation()
		if step.Withheld != "" || waits || m.err != nil || isWritten || m.isTerminating() {
			continue
		}
		err := r.take(ctx, m, v.Objects[step.Object], v.part(step.Object))
		if errors.Is(err, errMustRefresh) || errors.Is(err, errLostRace) && mayRetry {
			return wrote, err
		}
		if err != nil {
			m.err = fmt.Errorf("%s: %w", m.label(), err)
		}
		succeeded[step.Object] = err == nil && m.done.Outcome != ""
		wrote = wrote || succeeded[step.Object]
		// The plan took it that a recreated object would only be patched.
		if m.done.Outcome == Recreated {
			return true, nil
		}
	}
	return wrote, nil
}

func (r *run) take(ctx context.Context, m *member, drift specdrift.Object, shown *specdrift.Report) error {
	switch {
	case m.awaitsRecreation():
		return m.createAs(ctx, Recreated, "Recreated "+m.label())
	case drift.Action == specdrift.ActionCreate:
		return m.createAs(ctx, Created, "Created "+m.label())
	case drift.Action == specdrift.ActionDelete:
		if r.whyNotDelete(m, drift) != "" {
			return nil
		}
		return r.delete(ctx, m)
	case r.isToRecreate(m, drift) && r.whyNotDelete(m, drift) == "":
		return r.recreate(ctx, m, shown)
	case drift.Patch != nil:
		return r.applyPatch(ctx, m, drift, shown)
	}
	return nil
}

func (m *member) awaitsRecreation() bool {
	return m.done.Outcome == Deleted && !m.isLeftover && m.live == nil
}

func (m *member) createAs(ctx context.Context, outcome Outcome, message string) error {
	created, err := m.create(ctx)
	if err == nil {
		m.see(created.Object)
		m.done = Result{Outcome: outcome, Message: message}
	}
	return err
}

func (r *run) applyPatch(ctx context.Context, m *member, drift specdrift.Object, shown *specdrift.Report) error {
	stored, err := m.patch(ctx, drift.Patch, fieldManager)
	if err != nil {
		return err
	}
	// If the dry run had failed, only this answer shows that the patch changes nothing.
	if stored.GetResourceVersion() == m.live.GetResourceVersion() {
		r.memory.rememberAdmitted(m.live, drift.Patch, r.unmoved(m, drift, stored))
	} else {
		r.restart = r.restart || drift.RestartsPods
	}
	m.see(stored)
	m.done = Result{Outcome: Patched, Message: "Patched " + shown.String()}
	return nil
}

func (r *run) delete(ctx context.Context, m *member) error {
	if !r.isFresh {
		return errMustRefresh
	}
	if err := m.deleteLive(ctx); err != nil {
		return err
	}
	m.done = Result{Deleted, "Deleted " + m.label(), m.live}
	m.see(nil)
	return nil
}

func (m *member) deleteLive(ctx context.Context) error {
	uid, version := m.live.GetUID(), m.live.GetResourceVersion()
	// A Job's pods would be left running by default.
	err := m.client.Delete(ctx, m.blank(), client.Preconditions{UID: &uid, ResourceVersion: &version},
		client.PropagationPolicy(metav1.DeletePropagationBackground))
	if apierrors.IsConflict(err) {
		return lostRace(err)
	}
	return client.IgnoreNotFound(err)
}

func (r *run) isToRecreate(m *member, drift specdrift.Object) bool {
	kind := m.kind().Kind
	return drift.Action == specdrift.ActionRecreate && kind != "PersistentVolumeClaim" && slices.Contains(r.Recreate, kind)
}

func (r *run) recreate(ctx context.Context, m *member, shown *specdrift.Report) error {
	if !r.isFresh {
		return errMustRefresh
	}
	// The server finds the name taken only after it has found the new object acceptable.
	if _, err := m.create(ctx, client.DryRunAll); err != nil && !apierrors.IsAlreadyExists(err) {
		return err
	}
	if err := m.deleteLive(ctx); err != nil {
		return err
	}
	// A finalizer or a refusal may keep the new object from being created in this call.
	m.done = Result{Deleted, "Deleted, in order to recreate it, " + shown.String(), m.live}
	m.see(nil)
	r.restart = r.restart || hasPods(m.desired)
	return m.createAs(ctx, Recreated, "Recreated "+shown.String())
}

// whyNotDelete gives the reason to keep an object that is to be deleted or recreated, or "".
func (r *run) whyNotDelete(m *member, drift specdrift.Object) string {
	isDestructive := slices.ContainsFunc(drift.Findings, func(f specdrift.Finding) bool { return f.Destructive })
	// Created anew, now or later, it would get another generated password.
	losesSecret := !m.isLeftover && m.kind().Kind == "Secret" || m.holdsKeys() && len(r.createOnlyPaths(m)) > 0
	if !r.AllowDataLoss && (isDestructive || losesSecret || takesDataAlong(m.live)) {
		return couldLoseData
	}
	// What is left over may be all that still works.
	if len(r.errors()) > 0 {
		return "another step failed"
	}
	return ""
}

// takesDataAlong tells whether deleting the object deletes stored data too.
func takesDataAlong(object client.Object) bool {
	switch object.GetObjectKind().GroupVersionKind().Kind {
	case "Namespace", "PersistentVolume", "CustomResourceDefinition":
		return true
	case "StatefulSet":
		return fieldOf(object, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") ==
			string(appsv1.DeletePersistentVolumeClaimRetentionPolicyType)
	}
	return false
}

func hasPods(object client.Object) bool {
	return fieldOf(object, "spec", "template", "spec", "containers") != nil || fieldOf(object, "spec", "containers") != nil
}

// fieldOf gives nil for a field that is not there.
func fieldOf(object client.Object, keys ...string) any {
	fields, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	value, _, _ := unstructured.NestedFieldNoCopy(fields, keys...)
	return value
}

// isToAdopt tells whether the object lacks an owner reference that it may get. The reference has it
// deleted along with the owner, and data is often left unowned to prevent just that.
func (r *run) isToAdopt(m *member) bool {
	if m.isLeftover || m.live == nil || m.isTerminating() || m.err != nil {
		return false
	}
	holdsData := m.kind().Kind == "PersistentVolumeClaim" || m.kind().Kind == "Secret" || takesDataAlong(m.live)
	return len(m.withDesiredOwners(m.live)) > len(m.live.GetOwnerReferences()) && (r.AllowDataLoss || !holdsData)
}

func (r *run) adoptAll(ctx context.Context) {
	for _, m := range r.members {
		if !r.isToAdopt(m) {
			continue
		}
		result, err := m.adopt(ctx, Result{Outcome: Unchanged, Object: m.live})
		if err != nil {
			m.err = fmt.Errorf("%s: %w", m.label(), err)
			continue
		}
		m.see(result.Object)
		if result.Outcome == Patched && m.done.Outcome == "" {
			m.done = result
		}
	}
}
