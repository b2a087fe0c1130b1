package specdrift

import (
	"fmt"
	"slices"
)

// Compare holds a complete desired object against the live one, with no spec. A nil live object
// is a missing one. It is enough that one of the two has a kind. The report has one [Object].
func Compare(desired, live any, options *Options) (*Report, error) {
	desiredText, err := encodeObject(desired, standardKind)
	if err != nil {
		return nil, fmt.Errorf("specdrift: desired: %w", err)
	}
	liveText, err := encodeObject(live, standardKind)
	if err != nil {
		return nil, fmt.Errorf("specdrift: live: %w", err)
	}
	// managedFields are up to half of an object, and one that is in sync seldom needs them.
	lean, stripped := withoutOwners(liveText)
	report, err := compareText(desiredText, lean, options)
	if err == nil && stripped && mayNeedOwners(report) {
		return compareText(desiredText, liveText, options)
	}
	return report, err
}

// managedFields also show the keys of a custom kind's lists, which are unchecked without them.
func mayNeedOwners(report *Report) bool {
	return report.LacksManagedFields || report.NeedsUpdating ||
		slices.ContainsFunc(report.Objects[0].Notes, func(n Note) bool { return n.Type == "unchecked" })
}

// CompareAll holds all the objects that an owner should have against the live ones, with no spec.
// The owner must have its kind. The report has an [Object] for each desired object, in order, and
// then one for each live object that the owner has and no longer wants.
func CompareAll(owner any, desired, live []any, options *Options) (*Report, error) {
	return askForReport(nil, newRequest("compareAll").object("owner", owner, requiredKind).
		objects("desired", desired).objects("live", live).options(options))
}

// RunFixture is [Spec.RunFixture] for desired objects that you have built yourself. One that is
// not among the live objects is missing.
func RunFixture(owner any, desired, live []any, expectation any) (*FixtureResult, error) {
	return send[FixtureResult](nil, newRequest("fixtureRun").object("resource", owner, requiredKind).
		objects("desired", desired).objects("objects", live).object("expectation", expectation, nil))
}

func compareText(desired, live []byte, options *Options) (*Report, error) {
	return askForReport(nil,
		newRequest("compare").raw("desired", desired).raw("live", live).options(options))
}
