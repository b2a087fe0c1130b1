package controller

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

const (
	maxAttempts = 5
	firstPause  = 20 * time.Millisecond
)

// errLostRace marks a write that was refused because it rested on an old view of the object.
var errLostRace = errors.New("it kept changing")

func lostRace(cause error) error {
	return fmt.Errorf("%w: %w", errLostRace, cause)
}

// pause waits twice as long after each lost race.
func pause(ctx context.Context, races int) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(firstPause << (races - 1)):
		return nil
	}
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
