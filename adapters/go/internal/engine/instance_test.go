package engine

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
)

const needs = `{"call": "needs"}`

func specFor(kind string) []byte {
	return fmt.Appendf(nil, `{"specdrift": 1, "name": "shelf",
		"resource": {"group": "example.com", "kind": "Shelf", "plural": "shelves", "versions": ["v1"]},
		"objects": [{"apiVersion": "v1", "kind": %q, "metadata": {"name": "main"}}]}`, kind)
}

func expectNeed(t *testing.T, spec *Spec, kind string) {
	t.Helper()
	if answer, err := Call(spec, []byte(needs)); !bytes.Contains(answer, []byte(kind)) {
		t.Fatalf("got %s and error %v, want a need for a %s", answer, err, kind)
	}
}

// Each failure unwinds from deep in the module, and must leave its stack and its specs as they were.
func TestAnInstanceOutlivesFailures(t *testing.T) {
	spec, broken := NewSpec(specFor("Secret")), NewSpec([]byte(`{"specdrift": 1, "nope": 1}`))
	err := withInstance(func(in *instance) error {
		size := 0
		for round := range 5000 {
			compiled, err := in.compile(spec)
			if err != nil {
				return err
			}
			if _, err := in.compile(broken); err == nil {
				t.Fatal("a broken spec compiles")
			}
			for request, succeeds := range map[string]bool{needs: true, `{"call": "check"}`: false} {
				address, length := in.put([]byte(request))
				if (in.Xcall(compiled, address, length) != 0) != succeeds {
					t.Fatalf("round %d, %s: %v", round, request, in.lastError())
				}
			}
			in.Xarena_reset()
			if round == 0 {
				size = in.Size()
			}
		}
		if in.Size() != size {
			t.Errorf("the memory grew from %d to %d bytes", size, in.Size())
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}

func TestASpecKeepsItsOwnText(t *testing.T) {
	text := specFor("Secret")
	spec := NewSpec(text)
	clear(text)
	expectNeed(t, spec, "Secret")
}

func TestSpecsThatComeAndGoDoNotPileUp(t *testing.T) {
	lasting := NewSpec(specFor("Secret"))
	for range 1000 {
		expectNeed(t, NewSpec(specFor("Service")), "Service")
		expectNeed(t, lasting, "Secret")
	}
	expectNoLargeInstance(t)
}

func TestALargeInstanceIsDropped(t *testing.T) {
	if _, err := Call(Builtin("devfile"), []byte(needs+strings.Repeat(" ", maxIdleSize))); err != nil {
		t.Fatal(err)
	}
	expectNoLargeInstance(t)
}

func expectNoLargeInstance(t *testing.T) {
	t.Helper()
	if size := idle.Get().(*instance).Size(); size > maxIdleSize {
		t.Errorf("an idle instance has %d bytes", size)
	}
}

func TestTheMemoryLimitIsAnError(t *testing.T) {
	for _, size := range []int32{512 << 20, -1} {
		err := withInstance(func(in *instance) error {
			in.Xarena_alloc(size)
			return nil
		})
		if err == nil || !strings.Contains(err.Error(), "limit of 512 MiB") {
			t.Errorf("for %d bytes, got %v", uint32(size), err)
		}
	}
	expectNeed(t, NewSpec(specFor("Secret")), "Secret")
}
