package engine

import (
	"fmt"
	"math"
	"sync"

	"github.com/specdrift/specdrift/adapters/go/internal/wasm"
)

// An instance whose memory has grown past this is not used again, so one large request, or many
// specs that have come and gone, do not hold memory for good.
const maxIdleSize = 16 << 20

// An instance is one copy of the module, which one goroutine uses at a time.
type instance struct {
	*wasm.Module
	specs map[uint64]int32 // The address of each spec that was compiled here, by its id.
}

var idle = sync.Pool{New: func() any { return &instance{wasm.New(), map[uint64]int32{}} }}

// withInstance lends an instance to work. A panic in it, as at the memory limit, becomes an error.
// The instance is then dropped, since its state is unknown.
func withInstance(work func(*instance) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("specdrift: %v", cause)
		}
	}()
	in := idle.Get().(*instance)
	err = work(in)
	if in.Size() <= maxIdleSize {
		in.Xarena_reset()
		idle.Put(in)
	}
	return err
}

// put copies text into the arena, with a NUL after it, and gives its address and length.
func (in *instance) put(text []byte) (address, length int32) {
	// A text too long for 32 bits is far past the limit, and the arena refuses it as such.
	length = int32(min(len(text), math.MaxInt32-1))
	address = in.Xarena_alloc(length + 1)
	copied := in.Bytes(address, length+1)
	copied[copy(copied, text)] = 0
	return address, length
}

func (in *instance) lastError() error {
	return fmt.Errorf("specdrift: %s", in.Text(in.Xerror()))
}

// compile gives the address of the spec in this instance, or 0 for a nil one. It must come first
// in a call, since all that the arena holds by then is kept with a new spec.
func (in *instance) compile(spec *Spec) (int32, error) {
	if spec == nil {
		return 0, nil
	}
	if address, found := in.specs[spec.id]; found {
		return address, nil
	}
	address, length := in.put(spec.source)
	if spec.isBuiltin {
		address = in.Xload_builtin(address)
	} else {
		address = in.Xload_spec(address, length)
	}
	if address == 0 {
		return 0, in.lastError()
	}
	in.Xarena_keep()
	in.specs[spec.id] = address
	return address, nil
}
