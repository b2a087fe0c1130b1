package controller

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// pathStep matches a field's name, or a key in brackets. The detector checks the rest of the syntax.
var pathStep = regexp.MustCompile(`\["(?:[^"\\]|\\.)*"\]|\[[^\]]*\]|[^.\[]+`)

// otherNotation matches a position or a filter, as JSONPath would pick a list's entry.
var otherNotation = regexp.MustCompile(`^\[(\d+|[^"]*=.*)\]$`)

// canHavePath tells whether any object of the example's type could have a value at the path.
func canHavePath(example client.Object, path string) bool {
	steps := pathStep.FindAllString(path, -1)
	if len(steps) == 0 {
		return false
	}
	if loose, ok := example.(runtime.Unstructured); ok {
		_, isThere := loose.UnstructuredContent()[steps[0]]
		return isThere || steps[0] == "spec" || steps[0] == "metadata"
	}
	return typeHasPath(reflect.TypeOf(example), steps)
}

func typeHasPath(t reflect.Type, steps []string) bool {
	if len(steps) == 0 {
		return true
	}
	// The fields of a type that encodes itself say nothing about its JSON.
	if reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]()) {
		return true
	}
	switch t.Kind() {
	case reflect.Pointer:
		return typeHasPath(t.Elem(), steps)
	case reflect.Map:
		return typeHasPath(t.Elem(), steps[1:])
	case reflect.Slice:
		return steps[0][0] == '[' && typeHasPath(t.Elem(), steps[1:])
	case reflect.Struct:
		return slices.ContainsFunc(reflect.VisibleFields(t), func(f reflect.StructField) bool {
			return len(f.Index) == 1 && fieldHasPath(f, steps)
		})
	}
	return t.Kind() == reflect.Interface
}

func fieldHasPath(field reflect.StructField, steps []string) bool {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	if name == "" && field.Anonymous {
		return typeHasPath(field.Type, steps)
	}
	// The entries of such a list are named by their key, so containers[0] would match none.
	if key := field.Tag.Get("patchMergeKey"); (key == "name" || key == "mountPath") && len(steps) > 1 && otherNotation.MatchString(steps[1]) {
		return false
	}
	return name == strings.Trim(steps[0], `[]"`) && typeHasPath(field.Type, steps[1:])
}
