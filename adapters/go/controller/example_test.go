package controller_test

// The manual quotes this file, which is built with the oldest controller-runtime and the newest.

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/specdrift/specdrift/adapters/go/controller"
)

type Shelf struct {
	metav1.TypeMeta
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct{ Storage, DeleteData bool }
	Status            struct{ Conditions []metav1.Condition }
}

func (s *Shelf) DeepCopyObject() runtime.Object {
	copied := *s
	copied.ObjectMeta, copied.Status.Conditions = *s.ObjectMeta.DeepCopy(), slices.Clone(s.Status.Conditions)
	return &copied
}

func init() {
	scheme.Scheme.AddKnownTypes(schema.GroupVersion{Group: "manual.example.com", Version: "v1"}, &Shelf{})
}

func objectsFor(shelf *Shelf) []client.Object {
	c := &cluster{namespace: shelf.Namespace}
	if shelf.Spec.Storage {
		return c.installation(shelf.Name)
	}
	return []client.Object{c.deployment()}
}

type reconciler struct {
	client client.Client
	events record.EventRecorder
	set    *controller.Set
}

func newSet(manager interface{ GetClient() client.Client }) *controller.Set {
	set := &controller.Set{
		Client: manager.GetClient(),
		Owns:   []client.Object{&appsv1.Deployment{}, &corev1.Service{}, &corev1.PersistentVolumeClaim{}},
	}
	return set
}

func (r *reconciler) GetClient() client.Client {
	return r.client
}

func (r *reconciler) update(ctx context.Context, shelf *Shelf) (reconcile.Result, error) {
	result, err := r.set.Ensure(ctx, shelf, objectsFor(shelf)...)
	for _, change := range result.Changes {
		r.events.Event(shelf, change.EventType(), string(change.Outcome), change.Message)
	}
	before := slices.Clone(shelf.Status.Conditions)
	meta.SetStatusCondition(&shelf.Status.Conditions, result.Ready)
	if !slices.Equal(before, shelf.Status.Conditions) {
		err = errors.Join(err, r.client.Status().Update(ctx, shelf))
	}
	return reconcile.Result{}, err
}

func (r *reconciler) updateWithConsent(ctx context.Context, shelf *Shelf) (controller.SetResult, error) {
	var consent controller.Consent
	if !shelf.Spec.Storage && shelf.Spec.DeleteData {
		consent.DataLoss = []string{"Deployment/" + shelf.Name, "PersistentVolumeClaim/" + shelf.Name}
	}
	result, err := r.set.With(consent).Ensure(ctx, shelf, objectsFor(shelf)...)
	return result, err
}

func (r *reconciler) fillSecret(ctx context.Context, shelf *Shelf, secret *corev1.Secret, randomText func() string) error {
	password, err := r.set.Generated(ctx, shelf, secret.Name, "password", randomText())
	if err != nil {
		return err
	}
	secret.StringData = map[string]string{"password": password, "url": "postgres://shelf:" + password + "@db"}
	return nil
}

func TestTheManualsOperator(t *testing.T) {
	c, ctx, events, statusWrites := newCluster(t), context.Background(), record.NewFakeRecorder(100), 0
	r := &reconciler{events: events, client: interceptor.NewClient(c.client, interceptor.Funcs{
		SubResourceUpdate: func(context.Context, client.Client, string, client.Object, ...client.SubResourceUpdateOption) error {
			statusWrites++
			return nil
		},
	})}
	r.set = newSet(r)
	r.set.CreateOnly = map[string][]string{"Secret": {"data.password"}}
	shelf := &Shelf{ObjectMeta: metav1.ObjectMeta{Namespace: c.namespace, Name: "main", UID: "shelf"}}
	for _, shelf.Spec.Storage = range []bool{true, true, false} {
		must(r.update(ctx, shelf))
	}
	if ready := shelf.Status.Conditions[0]; ready.Reason != "Withheld" || statusWrites != 2 || len(events.Events) != 4 {
		t.Error(ready, statusWrites, len(events.Events))
	}
	shelf.Spec.DeleteData = true
	if result := must(r.updateWithConsent(ctx, shelf)); !result.Converged {
		t.Error(result)
	}
	secret := &corev1.Secret{ObjectMeta: c.meta()}
	if err := r.fillSecret(ctx, shelf, secret, func() string { return "sesame" }); !strings.Contains(secret.StringData["url"], ":sesame@") {
		t.Error(secret, err)
	}
}
