package controller_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/specdrift/specdrift/adapters/go/controller"
)

func (o *operator) secret(data map[string]string) []client.Object {
	return []client.Object{&corev1.Secret{ObjectMeta: o.meta(), StringData: data}}
}

func TestSetKeepsAGeneratedValueHoweverItsPathIsWritten(t *testing.T) {
	for _, path := range []string{"data.tls.key", `data["tls.key"]`, "stringData.tls.key", "stringData"} {
		o := newOperator(t)
		o.set.CreateOnly = map[string][]string{"secret": {path}}
		o.ensureAll(o.secret(map[string]string{"tls.key": "first"}), "create Secret")
		o.ensureAll(o.secret(map[string]string{"tls.key": "second"}))
	}
}

func TestSetWritesANewGeneratedValueOnceAndKeepsItsSecret(t *testing.T) {
	for _, paths := range [][]string{{"data.password", "data.token"}, {"data"}, {"data[*]"}} {
		writesANewGeneratedValueOnce(newOperator(t), paths)
	}
}

func writesANewGeneratedValueOnce(o *operator, paths []string) {
	o.set.Owns = append(o.set.Owns, &corev1.Secret{})
	o.set.CreateOnly = map[string][]string{"Secret": paths}
	o.ensureAll(o.secret(map[string]string{"password": "a"}), "create Secret")
	result := o.ensureAll(o.secret(map[string]string{"password": "b", "token": "b"}), "try Secret", "patch Secret")
	if data := fmt.Sprintf("%s", stored(o.cluster, result.Changes[0].Object).(*corev1.Secret).Data); data != "map[password:a token:b]" || !result.Converged {
		o.Error(data, result)
	}
	o.ensureAll(o.secret(map[string]string{"password": "c", "token": "c"}))
	o.expectOutcomes(o.ensureAny(o.deployment()), controller.Created, controller.Withheld)
}

func (o *operator) job(image string) []client.Object {
	job := &batchv1.Job{ObjectMeta: o.meta()}
	job.Spec.Template.Spec = corev1.PodSpec{
		RestartPolicy: corev1.RestartPolicyNever,
		Containers:    []corev1.Container{{Name: "migrate", Image: image}},
	}
	return []client.Object{job}
}

func TestSetDoesNotRecreateForWhatAdmissionKeeps(t *testing.T) {
	o := newOperator(t)
	o.set.Recreate = []string{"Job"}
	o.mirrorImages()
	o.ensureAll(o.job("example.com/server:1"), "create Job", "try to create Job")
	if result := o.ensureAll(o.job("example.com/server:1")); !result.Converged {
		t.Error(result)
	}
}

func TestSetDoesNotRecreateAfterAFailedDryRun(t *testing.T) {
	o := newOperator(t)
	o.mirrorImages()
	job := o.job("example.com/server:1")
	o.ensureAny(job...)
	uid := stored(o.cluster, job[0]).GetUID()

	// Only the trial under another name fails, as when a webhook is down for a moment.
	o.set = o.newSet()
	o.set.Recreate = []string{"Job"}
	down := errors.New("the webhook is down")
	failures := 1
	o.set.Client = interceptor.NewClient(o.set.Client.(client.WithWatch), interceptor.Funcs{
		Create: func(ctx context.Context, server client.WithWatch, object client.Object, options ...client.CreateOption) error {
			if failures--; failures >= 0 {
				return down
			}
			return server.Create(ctx, object, options...)
		},
	})
	if result, err := o.set.Ensure(context.Background(), o.owner, job...); !errors.Is(err, down) || result.Converged {
		t.Error(result, err)
	}
	if result := o.ensureAll(job, "try to create Job"); !result.Converged || stored(o.cluster, job[0]).GetUID() != uid {
		t.Error("the Job ran again:", result)
	}
}

func TestSetRefusesAnEntryThatCanMatchNothing(t *testing.T) {
	o := newOperator(t)
	o.ensureAny(o.secret(map[string]string{"password": "first"})...)
	expectRefusal := func(entry string) {
		t.Helper()
		o.requests = nil
		_, err := o.set.With(o.consent).Ensure(context.Background(), o.owner, o.secret(map[string]string{"password": "second"})...)
		if !errors.Is(err, reconcile.TerminalError(nil)) || !strings.Contains(err.Error(), entry) {
			t.Errorf("%s gives %v", entry, err)
		}
		o.expectRequests()
		o.set, o.consent = o.newSet(), controller.Consent{}
	}
	for _, entry := range []string{"Secrets", "", "password", "v1/Secret", "Secret/", "Secret/*", "Secret/books/main", "SecretList", "Secret/Main", "Secret/db_password"} {
		o.set.CreateOnly = map[string][]string{entry: {"data.password"}}
		expectRefusal(entry)
	}
	for entry, paths := range map[string][]string{
		"Secret":    {"password", "", "Data.password", "/data/password", "spec.password", "data.*", "data.", "binaryData.a", "metadata.label.a"},
		"ConfigMap": {"stringData.a"},
		"Deployment": {
			"replicas", "spec.replica", "spec.replicas.a", "spec.template.spec.containers.image", "metadata.annotations.a.b/c",
			"spec.template.spec.containers[0].image", "spec.template.spec.containers[server].env[name=A]",
		},
	} {
		for _, path := range paths {
			o.set.CreateOnly = map[string][]string{entry: {path}}
			expectRefusal(strconv.Quote(path))
		}
	}
	for _, entry := range []string{"Deployments", "apps/Deployment", "Deployment/main", "PersistentVolumeClaim"} {
		o.set.Recreate = []string{entry}
		expectRefusal(entry)
	}
	for _, entry := range []string{"main", "Secret", "PVC/main"} {
		o.consent.DataLoss = []string{entry}
		expectRefusal(entry)
	}
	o.set.CreateOnly = map[string][]string{"Secret/main": {"data"}, "Deployment": {
		"spec.replicas", `metadata.annotations["a.b/c"]`, "spec.template.spec.containers[*].resources.limits.cpu",
		"spec.template.spec.volumes[data].emptyDir",
	}}
	o.ensureAll(o.secret(map[string]string{"password": "second"}))
}

func TestSetGivesABuilderTheGeneratedValue(t *testing.T) {
	o := newOperator(t)
	ctx := context.Background()
	if _, err := o.set.Generated(ctx, o.owner, "main", "password", "first"); err == nil {
		t.Error("the key need not be in CreateOnly")
	}
	o.set.CreateOnly = map[string][]string{"Secret": {"data.password"}}
	build := func(candidate string) []client.Object {
		password := must(o.set.Generated(ctx, o.owner, "main", "password", candidate))
		return o.secret(map[string]string{"password": password, "url": "postgres://shelf:" + password + "@db"})
	}
	o.ensureAll(build("first"), "create Secret")
	o.ensureAll(build("second"))
	o.set.Client = o.withCache(func(client.Object) error { return apierrors.NewNotFound(corev1.Resource("secrets"), "main") })
	if url := build("third")[0].(*corev1.Secret).StringData["url"]; url != "postgres://shelf:first@db" {
		t.Error("behind a stale cache:", url)
	}

	o.createAs("kubectl-create", &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: o.namespace, Name: "theirs"},
		StringData: map[string]string{"password": "sesame"}})
	if value, err := o.set.Generated(ctx, o.owner, "theirs", "password", "first"); !errors.Is(err, controller.ErrNotOwned) || value != "" {
		t.Error(value, err)
	}
	adopting := o.set.With(controller.Consent{Adoption: []string{"Secret/theirs"}})
	if value := must(adopting.Generated(ctx, o.owner, "theirs", "password", "first")); value != "sesame" {
		t.Error(value)
	}
}

func TestSetReportsTheDeletionOfARecreationThatAFinalizerHolds(t *testing.T) {
	o := newOperator(t)
	o.set.Recreate = []string{"Job"}
	held := o.job("example.com/server:1")
	held[0].SetFinalizers([]string{"example.com/hold"})
	o.ensureAll(held, "create Job")
	result, err := o.set.Ensure(context.Background(), o.owner, o.job("example.com/server:2")...)
	if err != nil {
		t.Fatal(err)
	}
	o.expectOutcomes(result, controller.Deleted, controller.Terminating)
}

func TestSetReportsItsWritesAlongWithALaterError(t *testing.T) {
	o := newOperator(t)
	o.ensureAll([]client.Object{o.deployment(), o.service("main")}, "create Deployment", "create Service")
	down := errors.New("the server is down")
	o.set = o.newSet()
	o.set.APIReader = interceptor.NewClient(o.client, interceptor.Funcs{
		Get: func(context.Context, client.WithWatch, client.ObjectKey, client.Object, ...client.GetOption) error {
			return down
		},
	})
	result, err := o.set.Ensure(context.Background(), o.owner, o.deployment("A"))
	o.expectOutcomes(result, controller.Patched)
	if !errors.Is(err, down) || !result.RestartsPods || result.Converged {
		t.Error(err, result)
	}
}

func TestDeleteAllWithoutOwnsIsAnError(t *testing.T) {
	o := newOperator(t)
	o.set.Owns = nil
	o.ensureAny(o.config(nil))
	if result, err := o.set.DeleteAll(context.Background(), o.owner); err == nil || result.Converged {
		t.Error(result.Ready, err)
	}
}

func TestSetTakesAnyGoValueInAnUnstructuredObject(t *testing.T) {
	o := newOperator(t)
	service := fromJSON(`{"apiVersion": "v1", "kind": "Service", "metadata": {"name": "main"}}`)
	service.Object["spec"] = map[string]any{"selector": map[string]string{"app": "main"}, "ports": []map[string]int{{"port": 80}}}
	o.ensureAll([]client.Object{service}, "create Service")
	o.ensureAll([]client.Object{service})
	service.Object["spec"] = func() {}
	if _, err := o.set.Ensure(context.Background(), o.owner, service); err == nil {
		t.Error("a function gives no error")
	}
}
