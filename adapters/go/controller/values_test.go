package controller_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"log/slog"
	"math/rand"
	"strings"
	"testing"

	"github.com/go-logr/logr/funcr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/dump"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/specdrift/specdrift/adapters/go/controller"
)

// printed gives the value as each common logger and encoder would write it.
func printed(value any) string {
	text := bytes.NewBuffer(must(json.Marshal(value)))
	fmt.Fprintf(text, "%v %+[1]v %#[1]v %+v", value, struct{ hidden any }{value})
	slog.New(slog.NewJSONHandler(text, nil)).Info("", "result", value)
	slog.New(slog.NewTextHandler(text, nil)).Info("", "result", value)
	funcr.NewJSON(func(line string) { text.WriteString(line) }, funcr.Options{}).Info("", "result", value)
	return text.String()
}

func expectNoSecret(t *testing.T, text string, secrets ...string) {
	t.Helper()
	for _, secret := range secrets {
		// The last form is how a dump shows bytes.
		for _, form := range []string{secret, base64.StdEncoding.EncodeToString([]byte(secret)), fmt.Sprintf("% x", secret[:6])} {
			if strings.Contains(text, form) {
				t.Fatalf("%q shows in %s", form, text)
			}
		}
	}
}

// withCopies is a Secret, and two objects that quote its value under harmless names.
func (o *operator) withCopies(value, image string) []client.Object {
	deployment := o.deployment("GREETING")
	podOf(deployment).Containers[0].Image = image
	podOf(deployment).Containers[0].Env[0].Value = image + " " + value
	return append(o.secret(map[string]string{"word": value}), o.config(map[string]string{"motto": image + " " + value}), deployment)
}

func TestNoWayOfPrintingAResultShowsASecret(t *testing.T) {
	for _, showValues := range []bool{false, true} {
		o := newOperator(t)
		o.set.ShowValues = showValues
		var result controller.SetResult
		for _, desired := range [][]client.Object{o.withCopies("quince", "one"), o.withCopies("medlar", "one"), o.withCopies("medlar", "two")} {
			result = o.ensureAny(desired...)
			expectNoSecret(t, printed(result)+printed(&result)+printed(result.Changes)+dump.Pretty(result), "quince", "medlar")
		}
		if message := result.String(); !strings.Contains(message, "containers[server].image") || strings.Contains(message, `should be "two"`) != showValues {
			t.Errorf("with ShowValues %v: %s", showValues, message)
		}
		result = must(o.set.With(controller.Consent{DataLoss: []string{"Secret/main"}}).DeleteAll(context.Background(), o.owner))
		expectNoSecret(t, printed(result)+dump.Pretty(result), "medlar")
	}
}

func TestNoWayOfPrintingOneObjectsResultShowsASecret(t *testing.T) {
	o := newOperator(t)
	for i, outcome := range []controller.Outcome{controller.Created, controller.Patched} {
		desired := o.withCopies([]string{"quince", "medlar"}[i], "one")
		text := dump.Pretty(o.ensure(desired[0], nil, outcome))
		text += printed(o.ensure(desired[1], nil, outcome)) + printed(o.ensure(desired[2], nil, outcome))
		expectNoSecret(t, text, "quince", "medlar")
	}
}

// randomValues has values on both sides of the length from which the detector gets a digest.
func randomValues(random *rand.Rand) map[string]string {
	values := map[string]string{}
	for _, key := range []string{"a", "b", "c", "d"} {
		if length := []int{0, 1, 250, 251, 3000}[random.Intn(5)]; length > 0 {
			values[key] = strings.Repeat("x", length) + []string{`"<\é>`, "\n\t&é1"}[random.Intn(2)]
		}
	}
	return values
}

func TestSetStoresLongValuesAsTheyAre(t *testing.T) {
	o, random := newOperator(t), rand.New(rand.NewSource(1))
	for range 25 {
		text, binary, secretText := randomValues(random), map[string][]byte{}, randomValues(random)
		for key, value := range randomValues(random) {
			binary["binary-"+key] = []byte(value + "\xff")
		}
		config, secret := o.config(text), &corev1.Secret{ObjectMeta: o.meta(), StringData: secretText, Data: binary}
		config.BinaryData = binary
		desired := []client.Object{config, secret}
		for i, object := range desired {
			if random.Intn(2) == 0 {
				desired[i] = &unstructured.Unstructured{Object: must(runtime.DefaultUnstructuredConverter.ToUnstructured(object))}
				desired[i].GetObjectKind().SetGroupVersionKind(must(o.client.GroupVersionKindFor(object)))
			}
		}
		result := o.ensureAny(desired...)
		o.ensureAll(desired)

		config.Name, secret.Name = "fresh", "fresh"
		must(0, o.client.Create(context.Background(), config, client.DryRunAll))
		must(0, o.client.Create(context.Background(), secret, client.DryRunAll))
		liveConfig, liveSecret := stored(o.cluster, o.config(nil)), stored(o.cluster, &corev1.Secret{ObjectMeta: o.meta()})
		got, want := []any{liveConfig.Data, liveConfig.BinaryData, liveSecret.Data}, []any{config.Data, config.BinaryData, secret.Data}
		if !result.Converged || fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("after %v: got %q, want %q", result, got, want)
		}
	}
}

func TestARefusalShowsNoSecret(t *testing.T) {
	for _, value := range []string{"quince", "quince\n\"medlar\"", strings.Repeat("quince", 9) + "medlar"} {
		o := newOperator(t)
		refused := o.config(nil)
		refused.Labels = map[string]string{"url": "db://" + value}
		_, err := o.set.Ensure(context.Background(), o.owner, append(o.secret(map[string]string{"word": value}), refused)...)
		if !apierrors.IsInvalid(err) || !strings.Contains(err.Error(), `metadata.labels: Invalid value: "db://***`) {
			t.Error("got", err)
		}
		expectNoSecret(t, printed(err)+dump.Pretty(err), "quince", "medlar")
	}
}

func TestShowValuesHidesThePasswordOfASecretURL(t *testing.T) {
	o := newOperator(t)
	o.set.ShowValues = true
	secret := o.secret(map[string]string{"url": "postgres://shelf:quince@db"})[0]
	o.ensureAny(secret, o.config(map[string]string{"motto": "none"}))
	result := o.ensureAny(secret, o.config(map[string]string{"motto": "say quince"}))
	o.expectOutcomes(result, controller.Patched)
	expectNoSecret(t, printed(result), "quince")
}

func TestNoPathShowsASecret(t *testing.T) {
	for _, showValues := range []bool{false, true} {
		o := newOperator(t)
		o.set.ShowValues = showValues
		secret := o.secret(map[string]string{"word": "quince"})[0]
		o.ensureAny(secret, o.config(map[string]string{"a": "b"}), o.deployment("A"))
		config := o.config(map[string]string{"quince": "reader", "quince.conf": "reader"})
		result := o.ensureAny(secret, config, o.deployment("A", "quince"))
		o.expectOutcomes(result, controller.Patched, controller.Patched)
		expectNoSecret(t, printed(result)+dump.Pretty(result), "quince")
	}
}

func TestSetWritesADesiredRestartOnce(t *testing.T) {
	o := newOperator(t)
	desired := o.deployment()
	o.ensureAny(desired)
	desired.Spec.Template.Annotations = map[string]string{"kubectl.kubernetes.io/restartedAt": "2030-01-01T00:00:00Z"}
	if result := o.ensureAny(desired); !result.RestartsPods || !result.Converged {
		t.Error(result)
	}
	o.ensureAll([]client.Object{desired})
}
