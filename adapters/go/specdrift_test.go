package specdrift_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	specdrift "github.com/specdrift/specdrift/adapters/go"
)

const shelfSpec = `{
  "specdrift": 1, "name": "shelf", "managers": ["operator"],
  "resource": {"group": "example.com", "kind": "Shelf", "plural": "shelves", "versions": ["v1"]},
  "sensitive": ["spec.code"],
  "skip": [{"if": "spec.paused", "reason": "it is paused"}],
  "objects": [{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "${metadata.name}"},
               "data": {"title": "${spec.title}", "code": "${spec.code}"}}]}`

// shelf is like a typed object: it has no kind.
type shelf struct {
	Metadata map[string]string `json:"metadata"`
	Spec     map[string]any    `json:"spec"`
	Status   map[string]any    `json:"status,omitempty"`
}

func newShelf(spec map[string]any) *shelf {
	return &shelf{Metadata: map[string]string{"name": "main", "namespace": "books"}, Spec: spec}
}

func configMap(data string, managedFields ...string) []byte {
	owners := ""
	if len(managedFields) > 0 {
		owners = `"managedFields": [` + strings.Join(managedFields, ",") + `],`
	}
	return fmt.Appendf(nil, `{"apiVersion": "v1", "kind": "ConfigMap",
		"metadata": {%s "name": "main", "namespace": "books"}, "data": %s}`, owners, data)
}

func owns(manager, key string) string {
	return fmt.Sprintf(`{"manager": %q, "fieldsV1": {"f:data": {"f:%s": {}}}}`, manager, key)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func expect[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestEveryBuiltinLoads(t *testing.T) {
	expect(t, len(specdrift.BuiltinNames()) >= 5, true)
	for _, name := range specdrift.BuiltinNames() {
		expect(t, len(must(must(specdrift.Builtin(name)).Needs(nil, nil))) > 0, true)
	}
}

func TestObjectsGoInAnyForm(t *testing.T) {
	text := configMap(`{"title": "a \"}{\\"}`)
	var decoded map[string]any
	expect(t, json.Unmarshal(text, &decoded), nil)
	kindless := []byte(`{"kind": "", "data": {"title": "a \"}{\\"}}`)
	for _, desired := range []any{text, json.RawMessage(text), decoded, &decoded, kindless} {
		expect(t, must(specdrift.Compare(desired, text, nil)).String(), "ConfigMap books/main is in sync")
	}
}

func TestNilIsAMissingObject(t *testing.T) {
	for _, live := range []any{nil, (*shelf)(nil), []byte(nil), map[string]any(nil)} {
		report := must(specdrift.Compare(configMap(`{}`), live, nil))
		expect(t, report.Objects[0].Action, specdrift.ActionCreate)
		expect(t, report.String(), "ConfigMap books/main is missing")
	}
}

func TestPatchIsEscapedAsTheServerDoes(t *testing.T) {
	report := must(specdrift.Compare(configMap(`{"title": "<b>"}`), configMap(`{"title": "a"}`), nil))
	expect(t, string(report.Objects[0].Patch),
		`[{"op":"replace","path":"/data/title","value":"\u003cb\u003e"}]`)
}

func TestManagedFieldsDecideAboutExtras(t *testing.T) {
	const data = `{"title": "a", "more": "b"}`
	for name, c := range map[string]struct {
		live               []byte
		strict             bool
		action             specdrift.Action
		lacksManagedFields bool
	}{
		"leftover": {configMap(data, owns("operator", "more")), false, specdrift.ActionPatch, false},
		"addition": {configMap(data, owns("kubectl", "more")), false, specdrift.ActionNone, false},
		"strict":   {configMap(data, owns("kubectl", "more")), true, specdrift.ActionPatch, false},
		"stripped": {configMap(data), false, specdrift.ActionManual, true},
	} {
		t.Run(name, func(t *testing.T) {
			options := &specdrift.Options{Manager: "operator", Strict: c.strict}
			report := must(specdrift.Compare(configMap(`{"title": "a"}`), c.live, options))
			expect(t, report.Objects[0].Action, c.action)
			expect(t, report.LacksManagedFields, c.lacksManagedFields)
		})
	}
}

func TestCheckNamesATypedResource(t *testing.T) {
	spec := must(specdrift.LoadSpec([]byte(shelfSpec)))
	objects := []any{nil, configMap(`{"title": "old"}`), nil}
	report := must(spec.Check(newShelf(map[string]any{"title": "new"}), objects, nil))
	expect(t, report.APIVersion+" "+report.Kind, "example.com/v1 Shelf")
	expect(t, report.String(),
		`ConfigMap books/main: changed data.title ("old", should be "new") because of spec.title`)
	paused := must(spec.Check(newShelf(map[string]any{"paused": true}), objects, nil))
	expect(t, paused.String(), "Shelf books/main is skipped: it is paused")
}

func TestSecretsShowOnlyInTheFields(t *testing.T) {
	spec := must(specdrift.LoadSpec([]byte(shelfSpec)))
	resource := newShelf(map[string]any{"code": "sesame-new"})
	report := must(spec.Check(resource, []any{configMap(`{"code": "sesame-old"}`)}, nil))
	expect(t, strings.Contains(string(report.Objects[0].Patch), "sesame-new"), true)
	expect(t, report.Masked().Objects[0].PatchWithheld, true)
	if shown := fmt.Sprintf("%v %+v %s", report, *report, must(json.Marshal(report.Masked()))); strings.Contains(shown, "sesame") {
		t.Error("a secret shows in", shown)
	}
}

func TestSummaryFitsAnEvent(t *testing.T) {
	data := map[string]string{}
	for i := range 100 {
		data[fmt.Sprint("ключ\n", i)] = "x"
	}
	summary := must(specdrift.Compare(map[string]any{"data": data}, configMap(`{"a": "b"}`), nil)).String()
	if len(summary) > 900 || !strings.HasSuffix(summary, "...") || !utf8.ValidString(summary) || strings.Contains(summary, "\n") {
		t.Errorf("%d bytes: %q", len(summary), summary)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func TestBadInputIsAnError(t *testing.T) {
	good := configMap(`{}`)
	spec := must(specdrift.LoadSpec([]byte(shelfSpec)))
	twoVersions := must(specdrift.LoadSpec([]byte(strings.Replace(shelfSpec, `["v1"]`, `["v1", "v2"]`, 1))))
	for _, c := range []struct {
		err  error
		want string
	}{
		{errorOf(specdrift.Builtin("nope")), "nope"},
		{errorOf(specdrift.LoadSpec(nil)), "not JSON"},
		{errorOf(specdrift.LoadSpec([]byte(`{"specdrift": 1, "nope": 1}`))), "nope"},
		{errorOf(specdrift.Compare(nil, good, nil)), "must be maps"},
		{errorOf(specdrift.Compare(good, []byte{}, nil)), "live: it is not one JSON object"},
		{errorOf(specdrift.Compare(good, good[:40], nil)), "live: it is not one JSON object"},
		{errorOf(specdrift.Compare(good, []byte(`{}, "options": {}`), nil)), "not one JSON object"},
		{errorOf(specdrift.Compare(good, []byte(`{"a": nope}`), nil)), "JSON"},
		{errorOf(specdrift.Compare(string(good), good, nil)), "[]byte"},
		{errorOf(specdrift.Compare(good, make(chan int), nil)), "unsupported type"},
		{errorOf(specdrift.Compare(newShelf(nil), newShelf(nil), nil)), "kind"},
		{errorOf(specdrift.Compare(good, good, &specdrift.Options{Rules: []byte("{")})), "options"},
		{errorOf(spec.Check(newShelf(nil), []any{good, newShelf(nil)}, nil)), "objects[1]"},
		{errorOf(twoVersions.Check(newShelf(nil), nil, nil)), "any of v1, v2"},
		{errorOf(new(specdrift.Spec).Check(good, nil, nil)), "spec"},
	} {
		if c.err == nil || !strings.Contains(c.err.Error(), c.want) {
			t.Errorf("got %v, want an error with %q", c.err, c.want)
		}
	}
}

func TestGoroutinesShareASpecWhileOthersAreCollected(t *testing.T) {
	shared := must(specdrift.LoadSpec([]byte(shelfSpec)))
	var group sync.WaitGroup
	for range 8 {
		group.Add(1)
		go func() {
			defer group.Done()
			for range 20 {
				for _, spec := range []*specdrift.Spec{shared, must(specdrift.LoadSpec([]byte(shelfSpec)))} {
					report := must(spec.Check(newShelf(nil), nil, &specdrift.Options{Complete: true}))
					expect(t, report.String(), "ConfigMap books/main is missing")
				}
				runtime.GC()
			}
		}()
	}
	group.Wait()
}
