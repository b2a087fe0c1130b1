package main

import (
	"context"
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/specdrift/specdrift/adapters/go/controller"
)

type reconciler struct {
	client client.Client
	events events.EventRecorder
	set    *controller.Set
}

func newReconciler(manager ctrl.Manager) *reconciler {
	set := &controller.Set{
		Client: manager.GetClient(),
		Owns:   []client.Object{&appsv1.Deployment{}, &corev1.Service{}},
	}
	return &reconciler{manager.GetClient(), manager.GetEventRecorder("shelf-operator"), set}
}

func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	shelf := &Shelf{}
	if err := r.client.Get(ctx, request.NamespacedName, shelf); err != nil || shelf.DeletionTimestamp != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	result, err := r.set.Ensure(ctx, shelf, objectsFor(shelf)...)
	for _, change := range result.Changes {
		r.events.Eventf(shelf, change.Object, change.EventType(), string(change.Outcome), "Ensure", "%s", change.Message)
	}
	if meta.SetStatusCondition(&shelf.Status.Conditions, result.Ready) {
		err = errors.Join(err, r.client.Status().Update(ctx, shelf))
	}
	return ctrl.Result{}, err
}
