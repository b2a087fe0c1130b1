package controller_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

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
	o := newOperator(t)
	o.set.Owns = append(o.set.Owns, &corev1.Secret{})
	o.set.CreateOnly = map[string][]string{"Secret": {"data.password", "data.token"}}
	o.ensureAll(o.secret(map[string]string{"password": "a"}), "create Secret")
	result := o.ensureAll(o.secret(map[string]string{"password": "b", "token": "b"}), "try Secret", "patch Secret")
	if data := fmt.Sprintf("%s", result.Changes[0].Object.(*corev1.Secret).Data); data != "map[password:a token:b]" || !result.Converged {
		t.Error(data, result)
	}
	o.ensureAll(o.secret(map[string]string{"password": "c", "token": "c"}))
	o.expectOutcomes(o.ensureAll(nil), controller.Withheld)
}

func TestSetAdoptsDataOnlyWithConsentAndObservesAnAdoption(t *testing.T) {
	o := newOperator(t)
	o.createAs("old-operator", o.claim("1Gi"))
	desired := []client.Object{o.claim("1Gi")}
	o.expectOutcomes(o.ensureAll(desired))

	o.set = o.newSet()
	o.set.AllowDataLoss, o.set.ObserveOnly = true, true
	o.expectOutcomes(o.ensureAll(desired), controller.Observed)

	o.set = o.newSet()
	o.set.AllowDataLoss = true
	o.ensureAll(desired, "patch PersistentVolumeClaim")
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
