// Package compat_test was written for release 1.0 of the controller and fixtures packages. Later
// releases must pass it unchanged.
package compat_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	specdrift "github.com/specdrift/specdrift/adapters/go"
	"github.com/specdrift/specdrift/adapters/go/controller"
	"github.com/specdrift/specdrift/adapters/go/fixtures"
)

var _ func(*testing.T, *specdrift.Spec, string) = fixtures.Run

func withKey(key string) client.Object {
	return &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: "books", Name: "main"},
		Data:       map[string]string{key: "1"},
	}
}

func TestEnsure(t *testing.T) {
	c := fake.NewClientBuilder().Build()
	options := &controller.Options{
		APIReader: c, Strict: true, AllowDataLoss: true, Manager: "operator", Rules: json.RawMessage(`{"specdrift": 1}`),
	}
	for _, step := range []struct {
		key  string
		want controller.Outcome
	}{{"a", controller.Created}, {"a", controller.Unchanged}, {"b", controller.Patched}} {
		var result controller.Result
		result, err := controller.Ensure(t.Context(), c, withKey(step.key), options)
		if err != nil || result.Outcome != step.want || result.EventType() != "Normal" ||
			result.String() != result.Message || len(result.Object.(*corev1.ConfigMap).Data) != 1 {
			t.Fatalf("got %v and error %v, want %s", result, err, step.want)
		}
	}
	if _, err := controller.Ensure(t.Context(), c, withKey("c"), nil); !errors.Is(err, controller.ErrNoManagedFields) {
		t.Error("without managedFields:", err)
	}
}

func TestOutcomesKeepTheirWords(t *testing.T) {
	words := strings.Fields("Unchanged Created Patched Terminating Withheld NeedsRecreating NeedsAttention PatchIgnored")
	for i, outcome := range []controller.Outcome{
		controller.Unchanged, controller.Created, controller.Patched, controller.Terminating,
		controller.Withheld, controller.NeedsRecreating, controller.NeedsAttention, controller.PatchIgnored,
	} {
		if string(outcome) != words[i] {
			t.Errorf("%s has become %s", words[i], outcome)
		}
	}
}
