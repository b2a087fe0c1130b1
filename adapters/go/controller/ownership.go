package controller

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	specdrift "github.com/specdrift/specdrift/adapters/go"
)

// ErrNotOwned says that [Set.Generated] found somebody else's Secret under the name.
var ErrNotOwned = errors.New("it is not the owner's, and Consent.Adoption does not name it")

// A fake client gives its objects no uid.
func isSameOwner(a, b metav1.OwnerReference) bool {
	return a.UID == b.UID && (a.UID != "" || a.Kind == b.Kind && a.Name == b.Name)
}

// refuseRival keeps two controllers from undoing each other's work for ever.
func (m *member) refuseRival(live client.Object) error {
	wanted, actual := cmp.Or(metav1.GetControllerOf(m.desired), m.outsideOwner), metav1.GetControllerOf(live)
	if wanted != nil && actual != nil && !isSameOwner(*wanted, *actual) {
		// The error is logged, so it must not hold the object's data.
		rival := m.blank()
		rival.SetOwnerReferences(live.GetOwnerReferences())
		return &controllerutil.AlreadyOwnedError{Object: rival, Owner: *actual}
	}
	return nil
}

func (m *member) canBeOwned() bool {
	return len(m.desired.GetOwnerReferences()) > 0
}

func isController(reference metav1.OwnerReference) bool {
	return reference.Controller != nil && *reference.Controller
}

// missingOwners takes no plain reference for a controller's. Anybody may add one, just to have an
// object deleted along with the owner.
func (m *member) missingOwners() []metav1.OwnerReference {
	return slices.DeleteFunc(slices.Clone(m.desired.GetOwnerReferences()), func(wanted metav1.OwnerReference) bool {
		return slices.ContainsFunc(m.live.GetOwnerReferences(), func(o metav1.OwnerReference) bool {
			return isSameOwner(o, wanted) && (isController(o) || !isController(wanted))
		})
	})
}

// ownersOnceAdopted has each owner once, so a controller reference takes the place of a plain one.
func (m *member) ownersOnceAdopted() []metav1.OwnerReference {
	missing := m.missingOwners()
	kept := slices.DeleteFunc(slices.Clone(m.live.GetOwnerReferences()), func(o metav1.OwnerReference) bool {
		return slices.ContainsFunc(missing, func(wanted metav1.OwnerReference) bool { return isSameOwner(o, wanted) })
	})
	return append(kept, missing...)
}

// managers gives the operator's names in managedFields. Beside those of the options, they are the
// ones that wrote the owner references, as an earlier release of the operator did. The detector
// applies a name to all objects, so one that has also edited an object as a stranger is left out.
func (r *run) managers() []string {
	names := []string{defaultFieldManager, r.fieldManager()}
	if r.Manager != "" {
		return append(names, r.Manager)
	}
	var makers, strangers []string
	for _, m := range r.members {
		if m.role != asDesired || m.live == nil || !m.canBeOwned() {
			continue
		}
		ofReference, others := m.writers()
		makers, strangers = append(makers, ofReference...), append(strangers, others...)
	}
	slices.Sort(makers)
	return append(names, slices.DeleteFunc(slices.Compact(makers), func(name string) bool { return slices.Contains(strangers, name) })...)
}

// mayBeOperator rules out a person's tool, which writes an owner reference when somebody restores a
// saved object. In doubt a manager is a stranger, whose entries are kept.
func (s *Set) mayBeOperator(manager string) bool {
	key := managerName(manager)
	if known, isKnown := s.memory.lru().Get(key); isKnown {
		return known.(bool)
	}
	isTool, err := specdrift.IsPersonsTool(manager)
	if err != nil {
		return false
	}
	s.memory.lru().Add(key, !isTool, forever)
	return !isTool
}

// A managerName is the key under which a Set remembers the answer.
type managerName string

// writers divides the live object's field managers by whether they wrote a desired owner reference
// as its operator.
func (m *member) writers() (ofReference, others []string) {
	for _, entry := range m.live.GetManagedFields() {
		if entry.Subresource != "" || entry.FieldsV1 == nil {
			continue
		}
		// MarshalJSON is the one way to the bytes that every release of apimachinery has.
		fields, _ := entry.FieldsV1.MarshalJSON()
		isNamed := func(o metav1.OwnerReference) bool {
			return o.UID != "" && bytes.Contains(fields, []byte(`\"`+o.UID+`\"`))
		}
		if slices.ContainsFunc(m.desired.GetOwnerReferences(), isNamed) && m.set.mayBeOperator(entry.Manager) {
			ofReference = append(ofReference, entry.Manager)
		} else {
			others = append(others, entry.Manager)
		}
	}
	return ofReference, slices.DeleteFunc(others, func(name string) bool { return slices.Contains(ofReference, name) })
}

// hasOthersKeys tells whether somebody other than the operator wrote a key of a Secret or a ConfigMap.
func (r *run) hasOthersKeys(m *member) bool {
	if m.live == nil {
		return false
	}
	ours := r.managers()
	if r.Manager == "" {
		makers, _ := m.writers()
		ours = append(ours, makers...)
	}
	return slices.ContainsFunc(m.live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return !slices.Contains(ours, entry.Manager) && ownsKey(entry)
	})
}

func ownsKey(entry metav1.ManagedFieldsEntry) bool {
	var fields map[string]map[string]any
	if text, err := json.Marshal(entry.FieldsV1); err != nil || json.Unmarshal(text, &fields) != nil {
		return true
	}
	// A dot stands for the map itself.
	delete(fields["f:data"], ".")
	delete(fields["f:binaryData"], ".")
	return len(fields["f:data"])+len(fields["f:binaryData"]) > 0
}

// isForeign tells whether the live object only shares the desired one's name. Where there can be no
// owner reference and is no mark, an object is the operator's if one of its field managers has
// written to it.
func (r *run) isForeign(m *member) bool {
	if m.role != asDesired || m.live == nil {
		return false
	}
	if m.canBeOwned() {
		return len(m.missingOwners()) == len(m.desired.GetOwnerReferences())
	}
	if m.outsideOwner != nil && markOf(m.live) != "" {
		return m.otherOwner != ""
	}
	names, entries := r.managers(), m.live.GetManagedFields()
	return len(entries) > 0 && !slices.ContainsFunc(entries, func(e metav1.ManagedFieldsEntry) bool {
		return slices.Contains(names, e.Manager)
	})
}

func (r *run) mayWrite(m *member) bool {
	return m.otherOwner == "" && (!r.isForeign(m) || m.isAmong(r.consent.Adoption))
}

// lacksOwners tells whether the object lacks an owner reference that it may get.
func (r *run) lacksOwners(m *member) bool {
	return m.role == asDesired && m.live != nil && !m.isTerminating() && len(m.missingOwners()) > 0 && r.mayWrite(m)
}

func (r *run) adopt(ctx context.Context, m *member) error {
	if !r.isFresh {
		return errMustRefresh
	}
	if err := r.requireOwner(ctx); err != nil {
		return err
	}
	body, err := json.Marshal([]map[string]any{
		{"op": "test", "path": "/metadata/resourceVersion", "value": m.live.GetResourceVersion()},
		{"op": "add", "path": "/metadata/ownerReferences", "value": m.ownersOnceAdopted()},
	})
	if err != nil {
		return err
	}
	stored, err := m.patch(ctx, body)
	if err != nil {
		return err
	}
	if m.see(stored); len(m.missingOwners()) > 0 {
		return errors.New("the server did not keep the owner reference")
	}
	m.record(Adopted, "Adopted "+m.label())
	return nil
}

// requireOwner asks the server, as the cache may not yet show that the owner was deleted with its
// objects orphaned. A new reference to it would have the garbage collector delete them after all.
func (r *run) requireOwner(ctx context.Context) error {
	if r.owner == nil {
		return nil
	}
	owner, err := r.owner.readFresh(ctx)
	if err != nil {
		return fmt.Errorf("its owner: %w", err)
	}
	if owner.GetUID() != r.owner.desired.GetUID() || owner.GetDeletionTimestamp() != nil {
		return errors.New("its owner has been deleted")
	}
	return nil
}
