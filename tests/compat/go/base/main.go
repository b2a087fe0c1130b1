// A program written for release 1.0 of the base package. Later releases must run it unchanged,
// and it must print expected.txt.
package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	specdrift "github.com/specdrift/specdrift/adapters/go"
)

var (
	specText = []byte(`{"specdrift": 1, "name": "shelf", "managers": ["operator"], "params": {"code": null},
	  "resource": {"group": "example.com", "kind": "Shelf", "plural": "shelves", "versions": ["v1"]},
	  "objects": [{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "${metadata.name}"},
	               "data": {"title": "${spec.title}", "code": "${params.code}"}}]}`)
	shelf = []byte(`{"apiVersion": "example.com/v1", "kind": "Shelf", "spec": {"title": "Poems"},
	  "metadata": {"name": "main", "namespace": "books"}, "status": {"phase": "Up"}}`)
	live = json.RawMessage(`{"apiVersion": "v1", "kind": "ConfigMap", "data": {"title": "Prose", "code": "a"},
	  "metadata": {"name": "main", "namespace": "books"}}`)
	crd = []byte(`{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
	  "metadata": {"name": "shelves.example.com"},
	  "spec": {"group": "example.com", "names": {"kind": "Shelf", "plural": "shelves"}, "scope": "Namespaced",
	    "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {
	      "type": "object", "properties": {"spec": {"type": "object"},
	        "status": {"type": "object", "properties": {"phase": {"type": "string"}}}}}}}]}}`)
)

func main() {
	fmt.Println(strings.HasPrefix(specdrift.Version(), "1."), slices.Contains(specdrift.BuiltinNames(), "devfile"))
	fmt.Println(must(specdrift.Builtin("devfile")).Resource())
	check()
	compare()
	statusWrites()
	var health *specdrift.HealthReport = must(specdrift.Health(time.Unix(0, 0), live))
	fmt.Println(health.Status, health.Message != "")
}

func check() {
	var spec *specdrift.Spec = must(specdrift.LoadSpec(specText))
	options := &specdrift.Options{Complete: true, UnreadableKinds: []string{"Secret"}, Params: map[string]any{"code": "a"}}
	var need specdrift.Need = must(spec.Needs(shelf, options))[0]
	fmt.Println(need.APIVersion, need.Kind, need.Namespace, need.Name, need.Role, need.MetadataOnly)

	var r *specdrift.Report = must(spec.Check(shelf, []any{live}, options))
	fmt.Println(r.APIVersion, r.Kind, r.Namespace, r.Name, r.Spec, r.Verdict, r.NeedsUpdating,
		len(r.Release+r.Reason), len(r.Notes), strings.Contains(r.String(), "data.title"))
	var _ bool = r.LacksManagedFields
	var o specdrift.Object = r.Objects[0]
	fmt.Println(o.APIVersion, o.Kind, o.Namespace, o.Name, o.Action, o.RestartsPods, string(o.Patch))
	var f specdrift.Finding = o.Findings[0]
	fmt.Println(f.Type, f.Path, f.Because, string(f.Expected), string(f.Actual), f.Destructive, len(f.Manager+f.Message))

	var result *specdrift.FixtureResult = must(spec.RunFixture(shelf, []any{live}, map[string]any{"needsUpdating": false}))
	fmt.Println(len(result.Failures), json.Valid(result.Actual))
}

func compare() {
	desired := map[string]any{"data": map[string]string{"title": "Poems", "password": "sesame"}}
	rules := json.RawMessage(`{"specdrift": 1, "waivers": [{"path": "data.title", "reason": "edited by hand"}]}`)
	report := must(specdrift.Compare(desired, live, &specdrift.Options{Strict: true, Manager: "operator", Rules: rules}))
	masked := report.Masked().Objects[0]
	var note specdrift.Note = masked.Notes[0]
	fmt.Println(len(masked.Findings), masked.PatchWithheld, note.Type, note.Path, note.Message != "")
	fmt.Println([]specdrift.Action{specdrift.ActionNone, specdrift.ActionPatch, specdrift.ActionCreate,
		specdrift.ActionDelete, specdrift.ActionRecreate, specdrift.ActionManual})
}

func statusWrites() {
	var diagnosis *specdrift.Diagnosis = must(specdrift.DiagnoseCRD(crd, nil))
	var version specdrift.VersionDiagnosis = diagnosis.Versions[0]
	var problem specdrift.Problem = version.Problems[0]
	fmt.Println(diagnosis.Name, diagnosis.StatusWrite("v1"), version.Name, version.StatusWrite)
	fmt.Println(problem.Code, problem.Severity, problem.Message != "", problem.Remedy != "", json.Valid(problem.Patch))
	fmt.Println([]specdrift.StatusWrite{specdrift.WriteUpdateStatus, specdrift.WriteUpdate, specdrift.WriteNone})

	var prediction *specdrift.Prediction = must(specdrift.PredictStatus(crd, shelf))
	for _, w := range []specdrift.WriteOutcome{prediction.Update, prediction.UpdateStatus} {
		fmt.Println(w.Code, string(w.StoredStatus), w.GenerationBumped, w.Pruned, w.Message != "")
	}
	fmt.Println(prediction.PrunedSpec)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
