package controller

import (
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// errLostRace marks a write that was refused because it rested on an old view of the object.
var errLostRace = errors.New("it kept changing")

func lostRace(cause error) error {
	return fmt.Errorf("%w: %w", errLostRace, cause)
}

// A failed guard is a 422 like a failed validation, but it names no cause.
func isStalePatch(err error) bool {
	var refusal apierrors.APIStatus
	if apierrors.IsInvalid(err) && errors.As(err, &refusal) {
		details := refusal.Status().Details
		return details == nil || len(details.Causes) == 0
	}
	return apierrors.IsConflict(err) || apierrors.IsNotFound(err)
}
