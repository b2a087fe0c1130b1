package controller

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	specdrift "github.com/specdrift/specdrift/adapters/go"
)

const couldNotCompare = "Its objects could not be compared"

// A SetResult tells what [Set.Ensure] did, and where the set stands.
type SetResult struct {
	// Changes has an entry for each object that was written or still differs. It is empty at rest.
	Changes []Result
	// Report has the findings and the plan from before any write, with secret values hidden.
	Report specdrift.Report
	// RestartsPods says that a write replaces running pods or, when observing, that a patch would.
	RestartsPods bool
	// Converged says that the objects are now as desired. Their pods may still be starting.
	Converged bool
	// Ready is the owner's condition of that name. It is true once the set has converged and each
	// of its objects is healthy.
	Ready metav1.Condition
}

// String gives the messages of the changes, so that printing a SetResult prints no object.
func (r SetResult) String() string {
	messages := make([]string, len(r.Changes))
	for i, change := range r.Changes {
		messages[i] = change.Message
	}
	return strings.Join(messages, ". ")
}

func readyCondition(owner client.Object, status metav1.ConditionStatus, reason, message string) metav1.Condition {
	return metav1.Condition{
		Type: "Ready", Status: status, Reason: reason, Message: message,
		ObservedGeneration: owner.GetGeneration(),
	}
}

func undecided(owner client.Object, outcome Outcome, message string) SetResult {
	return SetResult{Ready: readyCondition(owner, metav1.ConditionUnknown, string(outcome), message)}
}

// unfinished is the result of a call that an error cut short. It still tells what was written.
func (r *run) unfinished() SetResult {
	result := undecided(r.owner, Failed, couldNotCompare)
	result.RestartsPods = r.restart
	for _, m := range r.members {
		if m.done.Outcome != "" {
			m.done.Object = cmp.Or(m.live, m.done.Object)
			result.Changes = append(result.Changes, m.done)
		}
	}
	return result
}

func (r *run) result() (SetResult, error) {
	result := SetResult{Report: *r.first.Masked(), RestartsPods: r.restart, Converged: true}
	for _, m := range r.members {
		if m.done.Outcome != "" {
			if m.live != nil {
				m.done.Object = m.live
			}
			result.Changes = append(result.Changes, m.done)
		}
		if rest, differs := r.remainder(m); differs {
			result.Changes = append(result.Changes, rest)
			if result.Converged || rest.Outcome == Failed && result.Ready.Reason != string(Failed) {
				result.Ready = readyCondition(r.owner, metav1.ConditionFalse, string(rest.Outcome), rest.Message)
			}
			result.Converged = false
		}
	}
	if !result.Converged {
		return result, nil
	}
	var err error
	result.Ready, err = r.health()
	return result, err
}

// remainder says why the member still differs, if it does.
func (r *run) remainder(m *member) (rest Result, differs bool) {
	// The server's error may quote a secret value, so it stays out of the message.
	if m.err != nil {
		return Result{Failed, "Could not write " + m.label(), m.live}, true
	}
	i := slices.IndexFunc(r.last.Plan, func(s specdrift.Step) bool { return r.last.members[s.Object] == m })
	if i < 0 && r.ObserveOnly && r.isToAdopt(m) {
		return Result{Observed, "Only observed " + m.label() + ": missing metadata.ownerReferences", m.live}, true
	}
	if i < 0 {
		return Result{}, false
	}
	step := r.last.Plan[i]
	drift, shown := r.last.Objects[step.Object], r.last.part(step.Object)
	switch {
	case m.isTerminating():
		return Result{Terminating, m.label() + " is being deleted", m.live}, true
	case drift.Action == specdrift.ActionManual && drift.Patch == nil:
		return unpatched(shown, m.live), true
	case step.Withheld != "":
		return withheld(r.whyWithheld(step), shown, m.live), true
	case r.ObserveOnly:
		return Result{Observed, "Only observed " + shown.String(), m.live}, true
	case len(step.WaitsFor) > 0:
		return withheld(fmt.Sprintf("it waits for %s", r.last.members[step.WaitsFor[0]].label()), shown, m.live), true
	case (m.isLeftover || r.isToRecreate(m, drift)) && r.whyNotDelete(m, drift) != "":
		return withheld(r.whyNotDelete(m, drift), shown, m.live), true
	case drift.Patch != nil:
		return patched(shown, shown, m.live), true
	}
	return unpatched(shown, m.live), true
}

func (r *run) health() (metav1.Condition, error) {
	var objects []any
	for _, m := range r.members {
		if !m.isLeftover && m.live != nil {
			objects = append(objects, m.live)
		}
	}
	if len(objects) > 0 {
		health, err := specdrift.Health(time.Now(), objects...)
		if err != nil {
			return undecided(r.owner, Failed, "The health of its objects is not known").Ready, err
		}
		if health.Status != "Current" {
			return readyCondition(r.owner, metav1.ConditionFalse, health.Status, health.Message), nil
		}
	}
	return readyCondition(r.owner, metav1.ConditionTrue, "Current", "Its objects are as desired, and healthy"), nil
}
