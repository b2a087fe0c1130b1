package controller

import (
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// An Outcome is what [Ensure] did, in a word fit for an Event's reason. More may be added.
type Outcome string

// After those from Terminating on, the object is not as desired.
const (
	Unchanged Outcome = "Unchanged"
	Created   Outcome = "Created"
	Patched   Outcome = "Patched"
	// Adopted: the object was given the owner reference.
	Adopted Outcome = "Adopted"
	// Terminating: the object is being deleted. A later call creates it again.
	Terminating Outcome = "Terminating"
	// Withheld: nothing was sent, as it could lose data (see [Consent]) or, in a [Set], as it
	// depends on another object.
	Withheld Outcome = "Withheld"
	// NotOwned: somebody else's object has the name, and was left alone (see [Consent]).
	NotOwned Outcome = "NotOwned"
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
	// Message is one line of at most 1024 bytes, with the paths that differ.
	Message string
	// Object has the desired one's type, and is nil if the live one is missing. [Ensure] gives it
	// whole, as last seen. In a [SetResult], and for a Secret, it has only what an Event needs:
	// its kind, namespace, name, uid and resourceVersion.
	Object client.Object `json:"-" yaml:"-" xml:"-"`
}

// String gives the message, so that printing a Result does not print the object.
func (r Result) String() string {
	return r.Message
}

// GoString does the same for the verb %#v.
func (r Result) GoString() string {
	return fmt.Sprintf("controller.Result{Outcome:%q, Message:%q}", r.Outcome, r.Message)
}

// EventType is "Warning" if somebody should look into it, and otherwise "Normal".
func (r Result) EventType() string {
	switch r.Outcome {
	case Unchanged, Created, Patched, Adopted, Terminating, Deleted, Recreated:
		return "Normal"
	}
	return "Warning"
}
