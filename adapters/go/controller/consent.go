package controller

import (
	"slices"
	"strings"

	specdrift "github.com/specdrift/specdrift/adapters/go"
)

// A Consent permits, for single objects, what is otherwise withheld. Each entry is "Kind/name", as
// in "PersistentVolumeClaim/main". Give it in the calls in which the resource asks for the change.
type Consent struct {
	// DataLoss names the objects whose step may lose data. Turning storage off takes two entries:
	// the workload that lets go of the claim, and the claim.
	DataLoss []string
	// Adoption names the objects that the owner may take over if they exist and are not its own.
	// They are then patched, and are deleted along with the owner.
	Adoption []string
}

func (m *member) isAmong(entries []string) bool {
	return slices.ContainsFunc(entries, func(entry string) bool {
		kind, name, _ := strings.Cut(entry, "/")
		return strings.EqualFold(kind, m.kind().Kind) && name == m.desired.GetName()
	})
}

func (r *run) mayLoseData() (names []specdrift.ObjectName) {
	for _, m := range r.members {
		if m.isAmong(r.consent.DataLoss) {
			names = append(names, specdrift.ObjectName{Kind: m.kind().Kind, Name: m.desired.GetName()})
		}
	}
	return names
}

func (m *member) lacksConsent() string {
	return "it could lose data, and the call's Consent.DataLoss lacks " + m.name()
}
