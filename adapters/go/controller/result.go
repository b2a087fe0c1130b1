package controller

import (
	"fmt"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	specdrift "github.com/specdrift/specdrift/adapters/go"
)

// An Outcome is what [Ensure] did, in a word fit for an Event's reason. More may be added.
type Outcome string

// After the last four the object still differs from the desired one.
const (
	Unchanged Outcome = "Unchanged"
	Created   Outcome = "Created"
	Patched   Outcome = "Patched"
	// Terminating: the object is being deleted. A later call creates it again.
	Terminating Outcome = "Terminating"
	// Withheld: nothing was sent, as it could lose data (see [Options.AllowDataLoss]) or, in a
	// [Set], as it depends on another object.
	Withheld Outcome = "Withheld"
	// NeedsRecreating: an immutable field differs. The other fields were patched.
	NeedsRecreating Outcome = "NeedsRecreating"
	// NeedsAttention: a difference has no safe patch. The other fields were patched.
	NeedsAttention Outcome = "NeedsAttention"
	// PatchIgnored: the server accepted the patch, but did not keep all of it.
	PatchIgnored Outcome = "PatchIgnored"
)

// Only a [Set] has these outcomes.
const (
	Deleted   Outcome = "Deleted"
	Recreated Outcome = "Recreated"
	// Observed: the object differs, and ObserveOnly is set.
	Observed Outcome = "Observed"
	// Failed: a request failed, and the call's error says why.
	Failed Outcome = "Failed"
)

// A Result tells what [Ensure] did, and why.
type Result struct {
	Outcome Outcome
	// Message is one line of at most 1024 bytes, with secret values hidden.
	Message string
	// Object is the live object as last seen, of the same type as the desired one. In a
	// [SetResult], it is nil for an object that is missing.
	Object client.Object
}

// String gives the message, so that printing a Result does not print the object.
func (r Result) String() string {
	return r.Message
}

// EventType is "Warning" if somebody should look into it, and otherwise "Normal".
func (r Result) EventType() string {
	switch r.Outcome {
	case Unchanged, Created, Patched, Terminating, Deleted, Recreated:
		return "Normal"
	}
	return "Warning"
}

// unpatched is the result for a report that has no patch.
func unpatched(report *specdrift.Report, live client.Object) Result {
	switch report.Objects[0].Action {
	case specdrift.ActionNone:
		return Result{Unchanged, report.String(), live}
	case specdrift.ActionRecreate:
		return Result{NeedsRecreating, "Only deleting it can correct " + report.String(), live}
	}
	return Result{NeedsAttention, "No safe patch can correct " + report.String(), live}
}

func patched(before, after *specdrift.Report, stored client.Object) Result {
	if after.Objects[0].Patch != nil {
		return Result{PatchIgnored, "The server did not keep the patch. " + after.String(), stored}
	}
	if after.NeedsUpdating {
		return unpatched(after, stored)
	}
	return Result{Patched, "Patched " + before.String(), stored}
}

func withheld(reason string, report *specdrift.Report, live client.Object) Result {
	return Result{Withheld, fmt.Sprintf("Withheld, as %.100s. %s", reason, report), live}
}

// Without managedFields, an extra label is a note, and any other extra entry a finding whose
// message says why it has no patch.
func hasEntryOfUnknownOwner(drift specdrift.Object) bool {
	isDoubtfulNote := func(n specdrift.Note) bool { return n.Type == "unchecked" }
	isDoubtfulFinding := func(f specdrift.Finding) bool { return f.Type == "extra" && f.Message != "" }
	return slices.ContainsFunc(drift.Notes, isDoubtfulNote) || slices.ContainsFunc(drift.Findings, isDoubtfulFinding)
}
