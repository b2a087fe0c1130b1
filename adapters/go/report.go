package specdrift

import (
	"encoding/json"

	"github.com/specdrift/specdrift/adapters/go/internal/engine"
)

// A Report is the result for one resource. Its fields hold secret values as they are: log
// [Report.String] or [Report.Masked]. Later versions may add words to those listed here.
type Report struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace"`
	Name       string `json:"name"`
	// Spec and Release name the spec, and the release of the operator that it recognised.
	Spec    string `json:"spec,omitempty"`
	Release string `json:"release,omitempty"`
	// Verdict is "in-sync" or "drifted"; or, with a Reason, "blocked", "skipped" or "unchecked".
	Verdict       string   `json:"verdict"`
	Reason        string   `json:"reason,omitempty"`
	NeedsUpdating bool     `json:"needsUpdating"`
	Notes         []Note   `json:"notes"`
	Objects       []Object `json:"objects"`
	// Plan has a step for each object whose action is not ActionNone.
	Plan []Step `json:"plan,omitempty"`
	// LacksManagedFields says that an object had no managedFields, and that they would have been read.
	// If your cache strips them, fetch the objects whole and ask again.
	LacksManagedFields bool `json:"-"`

	masked *Report
}

// An Action is what would bring an object in sync.
type Action string

// With ActionRecreate and ActionManual, a patch still covers the other fields.
const (
	ActionNone     Action = "none"
	ActionPatch    Action = "patch"
	ActionCreate   Action = "create"   // It is missing.
	ActionDelete   Action = "delete"   // It is left over.
	ActionRecreate Action = "recreate" // An immutable field differs.
	ActionManual   Action = "manual"   // No safe patch exists.
)

// An Object is the result for one derived or desired object.
type Object struct {
	APIVersion   string    `json:"apiVersion"`
	Kind         string    `json:"kind"`
	Namespace    string    `json:"namespace"`
	Name         string    `json:"name"`
	Action       Action    `json:"action"`
	RestartsPods bool      `json:"restartsPods"`
	Findings     []Finding `json:"findings"`
	Notes        []Note    `json:"notes"`
	// Patch is the body of an application/json-patch+json request, or nil. Send it as it is: the
	// API server compares the text of its guards.
	Patch json.RawMessage `json:"patch,omitempty"`
	// PatchWithheld says, in a masked report, that the patch was left out for holding a secret.
	PatchWithheld bool `json:"patchWithheld,omitempty"`
}

// A Step is the repair of one object. Go through the steps in order, and take one only if it is
// not withheld, you can perform its action, and every step that it waits for has succeeded.
type Step struct {
	// Object is an index in [Report.Objects], and so is each entry of WaitsFor.
	Object   int   `json:"object"`
	WaitsFor []int `json:"waitsFor"`
	// Withheld, unless it is empty, says why the step must not be taken.
	Withheld string `json:"withheld,omitempty"`
	// LosesData says that the step could lose data. See [Options.AllowDataLoss].
	LosesData bool `json:"losesData,omitempty"`
	// UndoesEdits lists the paths of the hand edits that the patch undoes.
	UndoesEdits []string `json:"undoesEdits,omitempty"`
}

// A Finding is one difference.
type Finding struct {
	// Type is "missing", "changed" or "extra".
	Type string `json:"type"`
	// Path is a place such as spec.template.spec.containers[server].image, or "" for the object.
	Path string `json:"path"`
	// Because lists the fields of the custom resource that decide it.
	Because  []string        `json:"because,omitempty"`
	Expected json.RawMessage `json:"expected,omitempty"`
	Actual   json.RawMessage `json:"actual,omitempty"`
	// Manager is who wrote the actual value.
	Manager string `json:"manager,omitempty"`
	// Message explains it where that is needed, as when the patch leaves it out.
	Message string `json:"message,omitempty"`
	// Immutable says that the server lets nobody change this field of the existing object.
	Immutable bool `json:"immutable,omitempty"`
	// Destructive says that correcting it could lose data.
	Destructive bool `json:"destructive,omitempty"`
}

// A Note is worth knowing, but is never drift.
type Note struct {
	// Type is "foreign", "unchecked", "waived", "admitted" or "ignored".
	Type    string `json:"type"`
	Path    string `json:"path"`
	Message string `json:"message"`
}

// Masked gives the report as this package returned it, but with secret values hidden and without
// the patches that hold any.
func (r *Report) Masked() *Report {
	if r.masked == nil {
		return r
	}
	return r.masked
}

func askForReport(spec *engine.Spec, r *request) (*Report, error) {
	answer, err := send[struct {
		Report             Report
		Masked             *Report // Only a report with findings has values to hide.
		LacksManagedFields bool
	}](spec, r)
	if err != nil {
		return nil, err
	}
	report := &answer.Report
	report.masked = answer.Masked
	report.LacksManagedFields, report.Masked().LacksManagedFields = answer.LacksManagedFields, answer.LacksManagedFields
	return report, nil
}
