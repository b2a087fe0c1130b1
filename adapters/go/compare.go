package specdrift

import "fmt"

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
	if err == nil && stripped && (report.LacksManagedFields || report.NeedsUpdating) {
		return compareText(desiredText, liveText, options)
	}
	return report, err
}

func compareText(desired, live []byte, options *Options) (*Report, error) {
	return askForReport(nil,
		newRequest("compare").raw("desired", desired).raw("live", live).options(options))
}
