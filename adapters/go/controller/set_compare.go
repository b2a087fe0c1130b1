package controller

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	specdrift "github.com/specdrift/specdrift/adapters/go"
)

// A view is one comparison of the whole set.
type view struct {
	*specdrift.Report
	members []*member // One for each of the report's objects.
}

// part gives a masked report of one object, for its message.
func (v *view) part(i int) *specdrift.Report {
	object := v.Masked().Objects[i]
	return &specdrift.Report{
		Kind: object.Kind, Namespace: object.Namespace, Name: object.Name,
		Verdict: "in-sync", Objects: []specdrift.Object{object},
	}
}

type waiver struct {
	Kind   string `json:"kind"`
	Name   string `json:"name,omitempty"`
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// look compares the set. A difference that admission keeps is no drift, so it is in no step.
func (r *run) look(ctx context.Context) (*view, error) {
	waivers := r.createOnlyWaivers()
	v, err := r.compareWithOwners(ctx, waivers)
	if err != nil || r.ObserveOnly {
		return v, err
	}
	given := len(waivers)
	for i, m := range v.members {
		for _, path := range r.admitted(ctx, m, v.Objects[i]) {
			waivers = append(waivers, waiver{m.kind().Kind, m.desired.GetName(), path, "admission or a default keeps it"})
		}
	}
	if len(waivers) == given {
		return v, nil
	}
	return r.compare(waivers)
}

// compareWithOwners reads the objects again if the answer depends on managedFields that they lack.
func (r *run) compareWithOwners(ctx context.Context, waivers []waiver) (*view, error) {
	v, err := r.compare(waivers)
	if err != nil || r.Strict || r.isFresh || !v.LacksManagedFields {
		return v, err
	}
	for i, m := range v.members {
		if m.isLeftover || m.live == nil || len(m.live.GetManagedFields()) > 0 || !hasEntryOfUnknownOwner(v.Objects[i]) {
			continue
		}
		if r.APIReader == nil {
			return nil, fmt.Errorf("%s: %w", m.label(), reconcile.TerminalError(ErrNoManagedFields))
		}
		if err := r.refresh(ctx); err != nil {
			return nil, err
		}
		return r.compare(waivers)
	}
	return v, nil
}

func (r *run) compare(waivers []waiver) (*view, error) {
	var desired, live []any
	for _, m := range r.members {
		if !m.isLeftover {
			desired = append(desired, m.desired)
		}
		// A desired object that is being deleted counts as missing, so that nothing comes to rely on it.
		if m.live != nil && (m.isLeftover || !m.isTerminating()) {
			live = append(live, m.showingOperator(m.live))
		}
	}
	options, err := r.optionsWith(waivers)
	if err != nil {
		return nil, err
	}
	report, err := specdrift.CompareAll(r.owner, desired, live, options)
	if err != nil {
		return nil, err
	}
	v := &view{Report: report}
	for _, object := range report.Objects {
		i := slices.IndexFunc(r.members, func(m *member) bool { return m.isReportedAs(object) })
		if i < 0 {
			return nil, fmt.Errorf("the report's %s %s is not in the set", object.Kind, object.Name)
		}
		v.members = append(v.members, r.members[i])
	}
	return v, nil
}

func (m *member) isReportedAs(object specdrift.Object) bool {
	return object.Kind == m.kind().Kind && object.APIVersion == m.kind().GroupVersion().String() &&
		object.Name == m.desired.GetName() && object.Namespace == m.desired.GetNamespace()
}

func (r *run) optionsWith(waivers []waiver) (*specdrift.Options, error) {
	options := r.forDetector()
	options.CRDs = r.crds
	if len(waivers) == 0 {
		return options, nil
	}
	rules := map[string]any{"specdrift": 1}
	if len(r.Rules) > 0 {
		if err := json.Unmarshal(r.Rules, &rules); err != nil || rules == nil {
			return options, nil // The detector says what is wrong with them.
		}
	}
	all, isList := rules["waivers"].([]any)
	if !isList && rules["waivers"] != nil {
		return options, nil
	}
	for _, each := range waivers {
		all = append(all, each)
	}
	rules["waivers"] = all
	var err error
	options.Rules, err = json.Marshal(rules)
	return options, err
}

// admitted gives the paths of the findings that repairing the object would leave as they are.
func (r *run) admitted(ctx context.Context, m *member, drift specdrift.Object) []string {
	// No patch can try an immutable template, such as a Job's, so a whole new object is tried.
	triesNew := drift.Action == specdrift.ActionRecreate && hasPods(m.desired)
	question := []byte(drift.Patch)
	if triesNew {
		question, _ = json.Marshal(drift.Findings)
	}
	if question == nil || m.err != nil {
		return nil
	}
	paths, isKnown := r.memory.admitted(m.live, question)
	if isKnown {
		return paths
	}
	// A refusal explains nothing. If the step is taken, the real write meets it and reports it.
	if triesNew {
		if answer, err := m.tryUnderAnotherName(ctx); err == nil {
			paths = r.unmoved(m, specdrift.Object{Action: specdrift.ActionPatch, Findings: drift.Findings}, answer)
		}
	} else if answer, err := m.patch(ctx, drift.Patch, fieldManager, client.DryRunAll); err == nil {
		paths = r.unmoved(m, drift, answer)
	}
	r.memory.rememberAdmitted(m.live, question, paths)
	return paths
}

// tryUnderAnotherName gives the object that the server would create if its name were free.
func (m *member) tryUnderAnotherName(ctx context.Context) (client.Object, error) {
	answer := m.desired.DeepCopyObject().(client.Object)
	answer.SetGenerateName(answer.GetName())
	answer.SetName("")
	err := m.client.Create(ctx, answer, client.DryRunAll, client.FieldOwner(fieldManager))
	answer.SetName(m.desired.GetName())
	answer.GetObjectKind().SetGroupVersionKind(m.kind())
	return answer, err
}

// unmoved lists the paths that the patch is for, and that are the same in the server's answer.
func (r *run) unmoved(m *member, drift specdrift.Object, answer client.Object) (paths []string) {
	options := r.forDetector()
	options.CRDs = r.crds
	after, err := specdrift.Compare(m.desired, answer, options)
	if err != nil {
		return nil
	}
	for _, old := range drift.Findings {
		isSame := func(f specdrift.Finding) bool {
			return f.Type == old.Type && f.Path == old.Path && bytes.Equal(f.Actual, old.Actual)
		}
		// A finding that the patch leaves out has a message that says why.
		isInPatch := drift.Action == specdrift.ActionPatch || old.Message == ""
		if isInPatch && slices.ContainsFunc(after.Objects[0].Findings, isSame) {
			paths = append(paths, old.Path)
		}
	}
	return paths
}
