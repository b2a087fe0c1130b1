package controller

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

// birthmarks are the places in managedFields that stay with an object's creator, the surest
// first. "." stands for a map itself, which belongs to whoever first wrote it.
var birthmarks = [][]string{{"f:spec", "."}, {"f:type"}, {"f:data", "."}}

// managerOption gives the detector's Manager option. The detector finds the operator by an
// object's owner references or its selector, so this names one only for an object with neither.
func (t *task) managerOption(live client.Object) string {
	entries := live.GetManagedFields()
	showsOperator := func(e metav1.ManagedFieldsEntry) bool {
		return e.Manager != fieldManager && ownsField(e, []string{"f:spec", "f:selector"})
	}
	if t.Manager != "" || len(live.GetOwnerReferences()) > 0 || slices.ContainsFunc(entries, showsOperator) {
		return t.Manager
	}
	for _, birthmark := range birthmarks {
		for _, entry := range entries {
			if ownsField(entry, birthmark) {
				return entry.Manager
			}
		}
	}
	// The one other writer of an object that Ensure made is a stranger, not the operator.
	if slices.ContainsFunc(entries, func(e metav1.ManagedFieldsEntry) bool { return e.Manager == fieldManager }) {
		return fieldManager
	}
	return ""
}

// showingOperator does the work of managerOption in a comparison of many objects, which share one
// Manager. It gives a copy in which that manager holds the owner references.
func (t *task) showingOperator(live client.Object) client.Object {
	manager := t.managerOption(live)
	if manager == t.Manager {
		return live
	}
	fields := &metav1.FieldsV1{}
	_ = fields.UnmarshalJSON([]byte(`{"f:metadata":{"f:ownerReferences":{}}}`)) // It only copies.
	marked := live.DeepCopyObject().(client.Object)
	marked.SetManagedFields(append(marked.GetManagedFields(), metav1.ManagedFieldsEntry{Manager: manager, FieldsV1: fields}))
	return marked
}

func ownsField(entry metav1.ManagedFieldsEntry, keys []string) bool {
	if entry.Subresource != "" || entry.FieldsV1 == nil {
		return false
	}
	// MarshalJSON is the one way to the bytes that every release of apimachinery has.
	var fields map[string]any
	if text, err := entry.FieldsV1.MarshalJSON(); err != nil || json.Unmarshal(text, &fields) != nil {
		return false
	}
	for _, key := range keys {
		if key == "." && len(fields) == 0 {
			return true // With nothing beside it, the dot is left out.
		}
		var found bool
		if fields, found = fields[key].(map[string]any); !found {
			return false
		}
	}
	return true
}

// refuseRival keeps two controllers from undoing each other's work for ever.
func (t *task) refuseRival(live client.Object) error {
	wanted, actual := metav1.GetControllerOf(t.desired), metav1.GetControllerOf(live)
	if wanted != nil && actual != nil && wanted.UID != actual.UID {
		return &controllerutil.AlreadyOwnedError{Object: live, Owner: *actual}
	}
	return nil
}

// adopt adds the desired owner references that the object lacks, without which the operator
// would not hear of changes to it.
func (t *task) adopt(ctx context.Context, result Result) (Result, error) {
	live := result.Object
	owners := t.withDesiredOwners(live)
	if len(owners) == len(live.GetOwnerReferences()) {
		return result, nil
	}
	body, err := json.Marshal([]map[string]any{
		{"op": "test", "path": "/metadata/resourceVersion", "value": live.GetResourceVersion()},
		{"op": "add", "path": "/metadata/ownerReferences", "value": owners},
	})
	if err != nil {
		return Result{}, err
	}
	if live, err = t.withOwners(ctx, live); err != nil {
		return Result{}, err
	}
	// The references will show who the operator is, so they go in under the creator's name.
	if result.Object, err = t.patch(ctx, body, cmp.Or(t.managerOption(live), fieldManager)); err != nil {
		return Result{}, err
	}
	if result.Outcome == Unchanged {
		result.Outcome, result.Message = Patched, "Patched "+t.label()+": missing metadata.ownerReferences"
	}
	return result, nil
}

func (t *task) withDesiredOwners(live client.Object) []metav1.OwnerReference {
	owners := slices.Clone(live.GetOwnerReferences())
	for _, wanted := range t.desired.GetOwnerReferences() {
		if !slices.ContainsFunc(owners, func(o metav1.OwnerReference) bool { return o.UID == wanted.UID }) {
			owners = append(owners, wanted)
		}
	}
	return owners
}

func (t *task) withOwners(ctx context.Context, live client.Object) (client.Object, error) {
	if len(live.GetManagedFields()) > 0 {
		return live, nil
	}
	return t.readFresh(ctx)
}
