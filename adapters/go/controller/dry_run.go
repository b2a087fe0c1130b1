package controller

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	specdrift "github.com/specdrift/specdrift/adapters/go"
)

// An answer lists the paths that one repair would not change. The question is a digest of the
// repair, which stands for both the desired state and the live one.
type answer struct {
	question [sha256.Size]byte
	paths    []string
}

// No patch can try an immutable template, such as a Job's, so a whole new object is tried.
func (m *member) triesNewObject(drift specdrift.Object) bool {
	return drift.Action == specdrift.ActionRecreate && hasPods(m.desired)
}

func (m *member) question(drift specdrift.Object) [sha256.Size]byte {
	repair := []byte(drift.Patch)
	if m.triesNewObject(drift) {
		repair, _ = json.Marshal(drift.Findings) // They were JSON a moment ago.
	}
	return sha256.Sum256(slices.Concat([]byte(m.live.GetUID()), repair))
}

// admitted gives the paths of the findings that repairing the object would leave as they are.
func (r *run) admitted(ctx context.Context, m *member, drift specdrift.Object) []string {
	m.dryRunError = nil
	if drift.Patch == nil && !m.triesNewObject(drift) || m.err != nil || !r.mayWrite(m) || r.lacksOwners(m) {
		return nil
	}
	entry, _ := r.memory.lru().Get(m.label())
	if last, ok := entry.(answer); ok && last.question == m.question(drift) {
		return last.paths
	}
	// A failure is no answer. It is not remembered, and nothing is recreated on the strength of it.
	paths, err := r.dryRun(ctx, m, drift)
	if m.dryRunError = err; err == nil {
		r.remember(m, drift, paths)
	}
	return paths
}

func (r *run) remember(m *member, drift specdrift.Object, paths []string) {
	r.memory.lru().Add(m.label(), answer{m.question(drift), paths}, forever)
}

func (r *run) dryRun(ctx context.Context, m *member, drift specdrift.Object) ([]string, error) {
	if m.triesNewObject(drift) {
		created, err := m.tryUnderAnotherName(ctx)
		if err != nil {
			return nil, err
		}
		return r.unmoved(m, drift.Findings, created)
	}
	patched, err := m.patch(ctx, drift.Patch, client.DryRunAll)
	// A fake client answers a dry run with no object. It has no admission either.
	if err != nil || patched.GetResourceVersion() == "" {
		return nil, err
	}
	return r.unmoved(m, inPatch(drift), patched)
}

// tryUnderAnotherName gives the object that the server would create if its name were free.
func (m *member) tryUnderAnotherName(ctx context.Context) (client.Object, error) {
	created := m.desired.DeepCopyObject().(client.Object)
	created.SetGenerateName(created.GetName())
	created.SetName("")
	err := m.set.Client.Create(ctx, created, client.DryRunAll, client.FieldOwner(m.set.fieldManager()))
	created.SetName(m.desired.GetName())
	created.GetObjectKind().SetGroupVersionKind(m.kind())
	return created, err
}

// A finding that the patch leaves out has a message that says why.
func isInPatch(drift specdrift.Object, finding specdrift.Finding) bool {
	return drift.Action == specdrift.ActionPatch || finding.Message == ""
}

func inPatch(drift specdrift.Object) []specdrift.Finding {
	return slices.DeleteFunc(slices.Clone(drift.Findings), func(f specdrift.Finding) bool { return !isInPatch(drift, f) })
}

// unmoved lists the paths of the findings that are the same in the server's answer.
func (r *run) unmoved(m *member, findings []specdrift.Finding, answered client.Object) (paths []string, err error) {
	after, err := specdrift.Compare(m.desiredForDetector(), m.forDetector(answered), r.detectorOptions(nil))
	if err != nil {
		return nil, err
	}
	for _, old := range findings {
		isSame := func(f specdrift.Finding) bool {
			return f.Type == old.Type && f.Path == old.Path && bytes.Equal(f.Actual, old.Actual)
		}
		if slices.ContainsFunc(after.Objects[0].Findings, isSame) {
			paths = append(paths, old.Path)
		}
	}
	return paths, nil
}

func hasPods(object client.Object) bool {
	return fieldOf(object, "spec", "template", "spec", "containers") != nil || fieldOf(object, "spec", "containers") != nil
}
