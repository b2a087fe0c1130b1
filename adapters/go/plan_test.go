package specdrift_test

import (
	"fmt"
	"strings"
	"testing"

	specdrift "github.com/specdrift/specdrift/adapters/go"
)

var owner = []byte(`{"apiVersion": "example.com/v1", "kind": "Shelf",
	"metadata": {"name": "main", "namespace": "books", "uid": "1"}}`)

func TestPlanWithholdsDataLossUnlessItIsAllowed(t *testing.T) {
	claim := []byte(`{"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "main",
		"namespace": "books", "ownerReferences": [{"apiVersion": "example.com/v1", "kind": "Shelf", "name": "main", "uid": "1"}]}}`)
	for _, allowed := range []bool{false, true} {
		report := must(specdrift.CompareAll(owner, []any{configMap(`{}`)}, []any{claim},
			&specdrift.Options{AllowDataLoss: allowed}))
		expect(t, len(report.Plan), 2)
		expect(t, report.Objects[report.Plan[0].Object].Action, specdrift.ActionCreate)
		deletion := report.Plan[1]
		expect(t, report.Objects[deletion.Object].Action, specdrift.ActionDelete)
		expect(t, deletion.LosesData, true)
		expect(t, deletion.Withheld == "", allowed)
	}
}

func TestHideValuesLeavesOnlyPaths(t *testing.T) {
	report := must(specdrift.Compare(configMap(`{"title": "new"}`), configMap(`{"title": "old"}`),
		&specdrift.Options{HideValues: true}))
	expect(t, report.String(), "ConfigMap books/main: changed data.title")
}

func TestKeepOverridesLeavesAHandEdit(t *testing.T) {
	spec := must(specdrift.LoadSpec([]byte(strings.Replace(shelfSpec, "${spec.title}", "constant", 1))))
	live := []any{configMap(`{"title": "edited"}`, owns("kubectl-edit", "title"))}
	expect(t, must(spec.Check(newShelf(map[string]any{}), live, nil)).Plan[0].UndoesEdits, []string{"data.title"})
	kept := must(spec.Check(newShelf(map[string]any{}), live, &specdrift.Options{KeepOverrides: true}))
	expect(t, string(kept.Objects[0].Patch), "")
}

func TestCRDsGiveDefaults(t *testing.T) {
	crd := []byte(`{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
		"metadata": {"name": "shelves.example.com"},
		"spec": {"group": "example.com", "names": {"kind": "Shelf", "plural": "shelves"}, "scope": "Namespaced",
		"versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {"type": "object",
		"properties": {"spec": {"type": "object", "properties": {"rows": {"type": "integer", "default": 3}}}}}}}]}}`)
	desired, live := newShelf(map[string]any{}), []byte(`{"apiVersion": "example.com/v1", "kind": "Shelf",
		"metadata": {"name": "main", "namespace": "books"}, "spec": {"rows": 3}}`)
	expect(t, must(specdrift.Compare(desired, live, &specdrift.Options{Strict: true})).NeedsUpdating, true)
	expect(t, must(specdrift.Compare(desired, live, &specdrift.Options{Strict: true, CRDs: []any{crd}})).NeedsUpdating, false)
}

func TestSummaryShowsThePartThatDiffers(t *testing.T) {
	file := func(level string) []byte {
		filler := strings.Repeat("é ", 200)
		return configMap(fmt.Sprintf(`{"config": "%slevel=%s %s"}`, filler, level, filler))
	}
	summary := must(specdrift.Compare(file("debug"), file("info"), nil)).String()
	if !strings.Contains(summary, "level=debug") || !strings.Contains(summary, "level=info") {
		t.Error(summary)
	}
}

func TestCompareLearnsAListsKeysFromManagedFields(t *testing.T) {
	rack := func(metadata, slot string) []byte {
		return []byte(`{"apiVersion": "example.com/v1", "kind": "Rack", "metadata": {"name": "main"` + metadata + `},
			"spec": {"slots": [{"name": "a"` + slot + `}]}}`)
	}
	live := rack(`, "managedFields": [{"manager": "specdrift", "fieldsV1":
		{"f:spec": {"f:slots": {"k:{\"name\":\"a\"}": {".": {}, "f:name": {}, "f:weight": {}}}}}}]`, `, "weight": 1`)
	report, err := specdrift.Compare(rack("", ""), live, &specdrift.Options{Managers: []string{"specdrift"}})
	if err != nil || report.String() != "Rack main: extra spec.slots[a].weight" {
		t.Error(report, err)
	}
}
