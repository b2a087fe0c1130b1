package specdrift

import (
	"encoding/json"

	"github.com/specdrift/specdrift/adapters/go/internal/engine"
)

// A Spec says what an operator derives from its custom resource. It comes from [Builtin] or
// [LoadSpec], never changes, and may be shared between goroutines.
type Spec struct {
	source   *engine.Spec
	resource customKind
}

// BuiltinNames lists the names that [Builtin] takes.
func BuiltinNames() []string {
	return engine.BuiltinNames()
}

// Builtin compiles the built-in spec of that name.
func Builtin(name string) (*Spec, error) {
	return newSpec(engine.Builtin(name))
}

// LoadSpec compiles a spec file that has been converted to JSON.
func LoadSpec(text []byte) (*Spec, error) {
	return newSpec(engine.NewSpec(text))
}

func newSpec(source *engine.Spec) (*Spec, error) {
	resource, err := source.Resource()
	if err != nil {
		return nil, err
	}
	spec := &Spec{source: source}
	if err := json.Unmarshal(resource, &spec.resource); err != nil {
		return nil, err
	}
	return spec, nil
}

// Resource names the custom resource that the spec is for.
func (s *Spec) Resource() (group, kind string) {
	return s.resource.Group, s.resource.Kind
}

// Check holds a custom resource against live objects, which may include unrelated and nil ones.
func (s *Spec) Check(resource any, objects []any, options *Options) (*Report, error) {
	return askForReport(s.source,
		s.request("check", resource).objects("objects", objects).options(options))
}

// A Need is something to fetch for [Spec.Check].
type Need struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace"`
	// Name is empty for all the objects of the kind.
	Name string `json:"name,omitempty"`
	// Role is "derived", "input", or "owned" for those with an owner reference to the resource.
	Role string `json:"role"`
	// MetadataOnly says that the object's metadata is enough.
	MetadataOnly bool `json:"metadataOnly,omitempty"`
}

// Needs lists what to fetch to check a resource. For a nil resource it lists every kind that any
// could need, without names.
func (s *Spec) Needs(resource any, options *Options) ([]Need, error) {
	needs, err := send[[]Need](s.source, s.request("needs", resource).options(options))
	if err != nil {
		return nil, err
	}
	return *needs, nil
}

// A FixtureResult is the outcome of [Spec.RunFixture].
type FixtureResult struct {
	// Failures has a line for each expectation that was not met.
	Failures []string `json:"failures"`
	// Actual is the expectation that would pass. It is not masked.
	Actual json.RawMessage `json:"actual"`
}

// RunFixture holds a resource and its objects against the content of an expect.yaml, given as a
// map or as JSON, and proves that the patches converge.
func (s *Spec) RunFixture(resource any, objects []any, expectation any) (*FixtureResult, error) {
	return send[FixtureResult](s.source, s.request("fixtureRun", resource).
		objects("objects", objects).object("expectation", expectation, nil))
}

func (s *Spec) request(call string, resource any) *request {
	return newRequest(call).object("resource", resource, s.resource.find)
}
