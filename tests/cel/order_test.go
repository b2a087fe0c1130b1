package cel_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"
)

// inWrittenOrder makes cel-go walk the keys of each map literal in the order in which they are
// written, as our evaluator does. CEL leaves the order open, and cel-go's own is random.
func inWrittenOrder(node interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
	if literal, ok := node.(interpreter.InterpretableConstructor); ok && literal.Type() == types.MapType {
		return mapLiteral{literal}, nil
	}
	return node, nil
}

type mapLiteral struct {
	interpreter.InterpretableConstructor
}

func (literal mapLiteral) Eval(variables interpreter.Activation) ref.Val {
	return literal.Exec(interpreter.AsFrame(variables))
}

func (literal mapLiteral) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	value := literal.InterpretableConstructor.Exec(frame)
	entries, ok := value.(traits.Mapper)
	if !ok {
		return value
	}
	var keys []ref.Val
	for keyAndValue := range slices.Chunk(literal.InitVals(), 2) {
		if key := keyAndValue[0].Exec(frame); !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return orderedMap{entries, keys}
}

type orderedMap struct {
	traits.Mapper
	keys []ref.Val
}

func (m orderedMap) Iterator() traits.Iterator {
	return types.NewRefValList(types.DefaultTypeAdapter, m.keys).Iterator()
}

func TestMapsAreWalkedInWrittenOrder(t *testing.T) {
	reference := newReference()
	for expression, want := range map[string]string{
		"spec.labels.map(key, key).join(' ')":                       "app a.b/c é",
		"spec.env[0].map(key, key).join(' ')":                       "name value",
		"{'c': 1, 'a': 2, 'b': 3}.filter(key, true).join(' ')":      "c a b",
		"{'b': 1, spec.name: 2, 'b': 3}.map(key, key).join(' ')":    "b shelf",
		"[{'a': {'z': 1, 'y': 2}}][0].a.map(key, key).join(' ')":    "z y",
		"['z'].map(x, {x: 1, 'y': 2}.map(key, key))[0].join(' ')":   "z y",
		"(spec.on ? {'z': 1, 'y': 2} : {}).map(key, key).join(' ')": "z y",
	} {
		if ours := askProbe(t, []string{expression})[0]; !reflect.DeepEqual(ours, answer{Value: want}) {
			t.Errorf("%s: ours is %v, want %q", expression, ours, want)
		}
		// Go changes the order of two keys only one time in eight, hence so many tries.
		for range 200 {
			if got, _ := reference.evaluate(expression); got != want {
				t.Fatalf("%s: cel-go gives %v, want %q", expression, got, want)
			}
		}
	}
}
