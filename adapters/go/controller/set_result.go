package controller

import (
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	specdrift "github.com/specdrift/specdrift/adapters/go"
)

const (
	couldNotCompare = "Its objects could not be compared"
	maxMessage      = 1024 // The length of an Event's note.
)

// A SetResult tells what [Set.Ensure] did, and where the set stands. It holds no secret value, so
// it may be logged in any way.
type SetResult struct {
	// Changes has an entry for each write, and for each object that still differs. It is empty at rest.
	Changes []Result
	// Report has the findings and the plan from before any write. It has no patches, and values
	// only with ShowValues.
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
	result := undecided(r.owner.desired, Failed, couldNotCompare)
	result.RestartsPods = r.restart
	for _, m := range r.members {
		result.Changes = append(result.Changes, m.writes...)
	}
	return result
}

func (r *run) result() (SetResult, error) {
	result := SetResult{Report: r.first.masked, RestartsPods: r.restart, Converged: true}
	for _, m := range r.members {
		result.Changes = append(result.Changes, m.writes...)
		if rest, differs := r.remainder(m); differs {
			result.Changes = append(result.Changes, rest)
			if result.Converged || rest.Outcome == Failed && result.Ready.Reason != string(Failed) {
				result.Ready = readyCondition(r.owner.desired, metav1.ConditionFalse, string(rest.Outcome), rest.Message)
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
	step, hasStep := r.last.stepFor(m)
	switch {
	case m.err != nil:
		// The server's error may quote a secret value, so it stays out of the message.
		rest.Outcome, rest.Message = Failed, "Could not write "+m.label()
	case hasStep && m.isTerminating():
		rest.Outcome, rest.Message = Terminating, m.label()+" is being deleted"
	case hasStep && m.otherOwner != "":
		rest.Outcome, rest.Message = NotOwned, fmt.Sprintf("%s belongs to %.600s, by its annotation %s", m.label(), m.otherOwner, OwnerAnnotation)
	case !r.mayWrite(m) && (hasStep || m.canBeOwned()):
		rest.Outcome, rest.Message = NotOwned, m.label()+" is somebody else's, and the call's Consent.Adoption lacks "+m.name()
	case hasStep:
		rest.Outcome, rest.Message = r.whyNotTaken(step)
	case r.lacksOwners(m):
		rest.Outcome, rest.Message = Observed, "Only observed "+m.label()+": missing metadata.ownerReferences"
	default:
		return rest, false
	}
	rest.Object = m.reference()
	return rest, true
}

func (r *run) whyNotTaken(step specdrift.Step) (Outcome, string) {
	v := r.last
	drift, description := v.Objects[step.Object], v.describe(step.Object)
	switch reason := r.whyWithheld(step); {
	case reason != "":
		message := fmt.Sprintf("Withheld, as %.400s. %s", reason, description)
		return Withheld, strings.ToValidUTF8(message[:min(len(message), maxMessage)], "")
	case drift.Action == specdrift.ActionManual && drift.Patch == nil:
		return NeedsAttention, "No safe patch can correct " + description
	case r.ObserveOnly:
		return Observed, "Only observed " + description
	case drift.Action == specdrift.ActionRecreate && drift.Patch == nil:
		return NeedsRecreating, "Only deleting it can correct " + description
	}
	return PatchIgnored, "The server did not keep what was written. " + description
}

// whyWithheld gives "" for a step that nothing holds back, or that has nothing to send.
func (r *run) whyWithheld(step specdrift.Step) string {
	v := r.last
	m, drift := v.members[step.Object], v.Objects[step.Object]
	switch {
	case step.LosesData && !m.isAmong(r.consent.DataLoss):
		return m.lacksConsent()
	case drift.Action == specdrift.ActionManual && drift.Patch == nil:
		return ""
	case step.Withheld != "" || r.ObserveOnly:
		return step.Withheld
	case len(step.WaitsFor) > 0:
		return "it waits for " + v.members[step.WaitsFor[0]].label()
	case drift.Action == specdrift.ActionDelete || r.isToRecreate(m, drift):
		return r.whyNotDelete(v, step)
	}
	return ""
}

func (r *run) health() (metav1.Condition, error) {
	owner := r.owner.desired
	var objects []any
	for _, m := range r.members {
		if m.role == asDesired && m.live != nil {
			objects = append(objects, m.liveForDetector())
		}
	}
	if len(objects) > 0 {
		health, err := specdrift.Health(time.Now(), objects...)
		if err != nil {
			return undecided(owner, Failed, "The health of its objects is not known").Ready, err
		}
		if health.Status != "Current" {
			return readyCondition(owner, metav1.ConditionFalse, health.Status, health.Message), nil
		}
	}
	return readyCondition(owner, metav1.ConditionTrue, "Current", "Its objects are as desired, and healthy"), nil
}
