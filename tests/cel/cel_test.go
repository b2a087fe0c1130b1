// Package cel_test holds the expression language against cel-go: wherever that gives a value,
// ours must be the same. Run it with `make test-cel`.
package cel_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"strconv"
	"testing"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/ext"
)

var (
	probe = flag.String("probe", "", "the path of expression_probe")
	seed  = flag.Uint64("seed", 1, "which expressions to generate")
	count = flag.Int("expressions", 20000, "how many different ones")
)

func TestAgreesWithCelGo(t *testing.T) {
	expressions := generate()
	ours := askProbe(t, expressions)
	reference := newReference()
	values, differences := 0, 0
	for i, expression := range expressions {
		want, ok := reference.evaluate(expression)
		if !ok {
			continue
		}
		values++
		if ours[i].Error == "" && reflect.DeepEqual(fromProbe(ours[i].Value), want) {
			continue
		}
		if differences++; differences <= 20 {
			t.Errorf("%s\n\tcel-go: %#v\n\tours:   %#v %s", expression, want, fromProbe(ours[i].Value), ours[i].Error)
		}
	}
	t.Logf("seed %d: %d expressions, %d with a value in cel-go, %d differences", *seed, len(expressions), values, differences)
	if values < len(expressions)/2 {
		t.Error("too few of the expressions have a value")
	}
}

func generate() []string {
	g := generator{rand.New(rand.NewPCG(*seed, 0))}
	seen := map[string]bool{}
	var expressions []string
	for len(expressions) < *count {
		if expression := g.whole(); !seen[expression] {
			seen[expression] = true
			expressions = append(expressions, expression)
		}
	}
	return expressions
}

// A double is compared in its shortest spelling, which tells 0 from -0 and makes NaN equal NaN.
type double string

func spell(number float64) double {
	return double(strconv.FormatFloat(number, 'g', -1, 64))
}

type answer struct {
	Value any
	Error string
}

func askProbe(t *testing.T, expressions []string) []answer {
	if *probe == "" {
		t.Fatal("give -probe, or run `make test-cel`")
	}
	var requests bytes.Buffer
	for _, expression := range expressions {
		requests.Write(must(json.Marshal(map[string]any{"expression": expression, "spec": json.RawMessage(specJSON)})))
		requests.WriteByte('\n')
	}
	command := exec.CommandContext(t.Context(), *probe)
	command.Stdin, command.Stderr = &requests, os.Stderr
	decoder := json.NewDecoder(bytes.NewReader(must(command.Output())))
	decoder.UseNumber()
	answers := make([]answer, len(expressions))
	for i := range answers {
		if err := decoder.Decode(&answers[i]); err != nil {
			t.Fatalf("no answer to %s: %v", expressions[i], err)
		}
	}
	return answers
}

// fromProbe turns the probe's {"double": "1"} into a double, and its numbers into integers.
func fromProbe(value any) any {
	switch value := value.(type) {
	case json.Number:
		return must(value.Int64())
	case []any:
		items := []any{}
		for _, item := range value {
			items = append(items, fromProbe(item))
		}
		return items
	case map[string]any:
		if number, ok := value["double"].(string); ok {
			return spell(must(strconv.ParseFloat(number, 64)))
		}
		fields := map[string]any{}
		for key, field := range value {
			fields[key] = fromProbe(field)
		}
		return fields
	default:
		return value
	}
}

type reference struct {
	env       *cel.Env
	variables map[string]any
}

// JSON is also CEL, and reading the spec as CEL keeps the order of its keys.
func newReference() reference {
	r := reference{env: must(cel.NewEnv(ext.Strings(), ext.Lists()))}
	r.variables = map[string]any{"spec": must(r.run(specJSON))}
	return r
}

// run skips the type checker, so that more expressions have a value.
func (r reference) run(expression string) (ref.Val, error) {
	parsed, issues := r.env.Parse(expression)
	if issues.Err() != nil {
		return nil, issues.Err()
	}
	program, err := r.env.Program(parsed, cel.CustomDecoratorV2(inWrittenOrder))
	if err != nil {
		return nil, err
	}
	value, _, err := program.Eval(r.variables)
	return value, err
}

// cel-go passes over an index or a field after has(), where the language calls for an error.
var qualifiedPresence = regexp.MustCompile(`has\(([\w.]+|\(.*\)\.a)\)+(\[|\.a\b)`)

func (r reference) evaluate(expression string) (any, bool) {
	value, err := r.run(expression)
	if err != nil || qualifiedPresence.MatchString(expression) {
		return nil, false
	}
	return fromCel(value), true
}

func fromCel(value ref.Val) any {
	switch value := value.(type) {
	case types.Null:
		return nil
	case types.Double:
		return spell(float64(value))
	case traits.Lister:
		items := []any{}
		for each := value.Iterator(); each.HasNext() == types.True; {
			items = append(items, fromCel(each.Next()))
		}
		return items
	case traits.Mapper:
		fields := map[string]any{}
		for each := value.Iterator(); each.HasNext() == types.True; {
			key := each.Next()
			fields[string(key.(types.String))] = fromCel(value.Get(key))
		}
		return fields
	default:
		return value.Value()
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
