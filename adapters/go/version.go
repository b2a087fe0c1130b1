package specdrift

import "github.com/specdrift/specdrift/adapters/go/internal/engine"

// Version is the version of the detector that is compiled in.
func Version() string {
	return engine.Version()
}
