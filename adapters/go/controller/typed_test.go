package controller_test

// The base package has no dependencies, so it meets the real Kubernetes types here.

import (
	"encoding/json"
	"errors"
	"os"
	"reflect"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	specdrift "github.com/specdrift/specdrift/adapters/go"
)

func TestEveryStandardTypeGetsItsKind(t *testing.T) {
	types := runtime.NewScheme()
	if err := errors.Join(scheme.AddToScheme(types), apiextensionsv1.AddToScheme(types)); err != nil {
		t.Fatal(err)
	}
	named := 0
	for want, goType := range types.AllKnownTypes() {
		object, ok := reflect.New(goType).Interface().(client.Object)
		if !ok {
			continue
		}
		named++
		report := must(specdrift.Compare(object, nil, nil))
		if report.APIVersion != want.GroupVersion().String() || report.Kind != want.Kind {
			t.Errorf("got %s %s, want %v", report.APIVersion, report.Kind, want)
		}
	}
	if named < 100 {
		t.Errorf("only %d types were tried", named)
	}
}

// readPair gives a Deployment as an operator builds it, and as the server returns it.
func readPair() (desired, live []byte) {
	return must(os.ReadFile("testdata/desired.json")), must(os.ReadFile("testdata/live.json"))
}

func decode[T any](text []byte) *T {
	value := new(T)
	return must(value, json.Unmarshal(text, value))
}

func TestTypedAndUnstructuredMix(t *testing.T) {
	desired, live := readPair()
	loose := decode[unstructured.Unstructured](live)
	for _, live := range []any{loose, *loose, loose.Object, *decode[appsv1.Deployment](live)} {
		if report := must(specdrift.Compare(decode[appsv1.Deployment](desired), live, nil)); report.Verdict != "in-sync" {
			t.Errorf("%T: %v", live, report)
		}
	}
}
