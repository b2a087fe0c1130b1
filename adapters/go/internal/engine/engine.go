// Package engine runs the translated detector for any number of goroutines. Text goes in, and
// text comes out.
package engine

import (
	"bytes"
	"sync/atomic"
)

// A Spec is the source of a spec. Each instance compiles it when it first needs it.
type Spec struct {
	id        uint64
	source    []byte // JSON, or the name of a built-in spec.
	isBuiltin bool
}

var lastSpecID atomic.Uint64

// Builtin stands for the built-in spec of that name. Its first use shows whether there is one.
func Builtin(name string) *Spec {
	return &Spec{lastSpecID.Add(1), []byte(name), true}
}

// NewSpec stands for a spec in JSON. Its first use shows whether it is valid.
func NewSpec(text []byte) *Spec {
	return &Spec{lastSpecID.Add(1), bytes.Clone(text), false}
}

// Resource gives the spec's "resource" as JSON.
func (s *Spec) Resource() ([]byte, error) {
	return ask(s, (*instance).Xspec_resource)
}

// Call is specdrift_call(). The spec may be nil.
func Call(spec *Spec, request []byte) ([]byte, error) {
	return ask(spec, func(in *instance, compiled int32) int32 {
		address, length := in.put(request)
		return in.Xcall(compiled, address, length)
	})
}

// ask copies out the text whose address question gives.
func ask(spec *Spec, question func(in *instance, compiled int32) int32) (answer []byte, err error) {
	err = withInstance(func(in *instance) error {
		compiled, err := in.compile(spec)
		if err != nil {
			return err
		}
		address := question(in, compiled)
		if address == 0 {
			return in.lastError()
		}
		answer = bytes.Clone(in.Text(address))
		return nil
	})
	return answer, err
}

// Version is the version of the detector.
func Version() string {
	in := idle.Get().(*instance)
	defer idle.Put(in)
	return string(in.Text(in.Xversion()))
}

// BuiltinNames lists the names that [Builtin] takes.
func BuiltinNames() []string {
	in := idle.Get().(*instance)
	defer idle.Put(in)
	var names []string
	for {
		address := in.Xbuiltin_name(int32(len(names)))
		if address == 0 {
			return names
		}
		names = append(names, string(in.Text(address)))
	}
}
