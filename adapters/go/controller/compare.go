package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	specdrift "github.com/specdrift/specdrift/adapters/go"
)

// ErrNoManagedFields says that the live object has an entry that the desired one lacks, and no
// managedFields to tell a leftover from somebody's addition. It comes wrapped in a
// [reconcile.TerminalError], since trying again would not help.
var ErrNoManagedFields = errors.New("it has an extra entry, and no managedFields to tell whose: " +
	"keep them in the cache, or set Options.APIReader or Options.Strict")

// A view is one comparison of all the members.
type view struct {
	*specdrift.Report
	masked  specdrift.Report
	members []*member // One for each of the report's objects.
}

// describe gives one object's differences, for a message.
func (v *view) describe(i int) string {
	return describe(v.masked.Objects[i])
}

// describePatch gives only those that its patch is for.
func (v *view) describePatch(i int) string {
	object := v.masked.Objects[i]
	object.Findings = nil
	for j, finding := range v.Objects[i].Findings {
		if isInPatch(v.Objects[i], finding) {
			object.Findings = append(object.Findings, v.masked.Objects[i].Findings[j])
		}
	}
	return describe(object)
}

func describe(object specdrift.Object) string {
	return specdrift.Report{
		Kind: object.Kind, Namespace: object.Namespace, Name: object.Name,
		Verdict: "in-sync", Objects: []specdrift.Object{object},
	}.String()
}

// stepFor gives the member's step, with a reason that is fit for a message.
func (v *view) stepFor(m *member) (step specdrift.Step, found bool) {
	i := slices.IndexFunc(v.masked.Plan, func(s specdrift.Step) bool { return v.members[s.Object] == m })
	if i < 0 {
		return step, false
	}
	return v.masked.Plan[i], true
}

// look compares the members. A difference that admission keeps is no drift, so it is in no step.
func (r *run) look(ctx context.Context) (*view, error) {
	v, err := r.compare(nil)
	if err == nil {
		v, err = r.complete(ctx, v)
	}
	if err != nil || r.ObserveOnly {
		return v, err
	}
	var admitted []specdrift.Place
	for i, m := range v.members {
		for _, path := range r.admitted(ctx, m, v.Objects[i]) {
			admitted = append(admitted, specdrift.Place{Kind: m.kind().Kind, Name: m.desired.GetName(), Path: path})
		}
	}
	if len(admitted) == 0 {
		return v, nil
	}
	return r.compare(admitted)
}

// complete reads past the cache and compares again, if the view depends on something that the cache
// lacks: an object's managedFields, or a StatefulSet's claims.
func (r *run) complete(ctx context.Context, v *view) (*view, error) {
	mustRead := false
	for i, m := range v.members {
		differs := len(v.Objects[i].Findings) > 0
		mustRead = mustRead || differs && m.isStatefulSet() && !r.hasClaims && r.owner != nil
		if m.role != asDesired || m.live == nil || len(m.live.GetManagedFields()) > 0 || !r.mayWrite(m) {
			continue
		}
		isInDoubt := !r.Strict && v.LacksManagedFields && hasEntryOfUnknownOwner(v.Objects[i])
		if isInDoubt && r.APIReader == nil {
			return nil, fmt.Errorf("%s: %w", m.label(), reconcile.TerminalError(ErrNoManagedFields))
		}
		mustRead = mustRead || isInDoubt || differs && !m.canBeOwned()
	}
	if !mustRead || r.isFresh {
		return v, nil
	}
	if err := r.refresh(ctx); err != nil {
		return nil, err
	}
	return r.compare(nil)
}

// Without managedFields, an extra label is a note, and any other extra entry a finding whose
// message says why it has no patch.
func hasEntryOfUnknownOwner(drift specdrift.Object) bool {
	isDoubtfulNote := func(n specdrift.Note) bool { return n.Type == "unchecked" }
	isDoubtfulFinding := func(f specdrift.Finding) bool { return f.Type == "extra" && f.Message != "" }
	return slices.ContainsFunc(drift.Notes, isDoubtfulNote) || slices.ContainsFunc(drift.Findings, isDoubtfulFinding)
}

func (r *run) detectorOptions(admitted []specdrift.Place) *specdrift.Options {
	return &specdrift.Options{
		Strict: r.Strict, Rules: r.Rules, CRDs: r.crds, Managers: r.managers(),
		AllowDataLossFor: r.mayLoseData(), CreateOnly: r.createOnly, Admitted: admitted,
	}
}

func (r *run) compare(admitted []specdrift.Place) (*view, error) {
	options := r.detectorOptions(admitted)
	r.collectSecrets()
	options.Secrets = r.secrets.texts()
	report, err := r.askDetector(options)
	if err != nil {
		return nil, err
	}
	v := &view{Report: report, masked: r.forResult(report)}
	for _, object := range report.Objects {
		i := slices.IndexFunc(r.members, func(m *member) bool { return m.isReportedAs(object) })
		if i < 0 {
			return nil, fmt.Errorf("the report's %s %s is not in the set", object.Kind, object.Name)
		}
		v.members = append(v.members, r.members[i])
	}
	return v, nil
}

func (r *run) askDetector(options *specdrift.Options) (*specdrift.Report, error) {
	var desired, live []any
	for _, m := range r.members {
		if m.role == asDesired {
			desired = append(desired, m.desiredForDetector())
		}
		// A desired object that is being deleted counts as missing, so that nothing comes to rely on it.
		if m.live != nil && (m.role != asDesired || !m.isTerminating()) {
			live = append(live, r.withoutDeletedAutoscaler(m.liveForDetector()))
		}
	}
	return specdrift.CompareAll(r.ownerForDetector(), desired, live, options)
}

// For [Ensure], waivers find the resource under the object's own name and in its annotations.
func (r *run) ownerForDetector() any {
	if r.owner != nil {
		return r.owner.desiredForDetector()
	}
	object := r.members[0].desired
	return &metav1.PartialObjectMetadata{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Set"},
		ObjectMeta: metav1.ObjectMeta{Namespace: object.GetNamespace(), Name: object.GetName(), Annotations: object.GetAnnotations()},
	}
}

func (m *member) isReportedAs(object specdrift.Object) bool {
	return object.Kind == m.kind().Kind && object.APIVersion == m.kind().GroupVersion().String() &&
		object.Name == m.desired.GetName() && object.Namespace == m.desired.GetNamespace()
}
