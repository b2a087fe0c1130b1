package main

import (
	"context"

	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/specdrift/specdrift/adapters/go/controller"
)

type reconciler struct {
	client client.Client
	events events.EventRecorder
}

func newReconciler(manager ctrl.Manager) *reconciler {
	return &reconciler{manager.GetClient(), manager.GetEventRecorder("shelf-operator")}
}

func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	shelf := &Shelf{}
	if err := r.client.Get(ctx, request.NamespacedName, shelf); err != nil || shelf.DeletionTimestamp != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	result, err := controller.Ensure(ctx, r.client, deploymentFor(shelf), nil)
	if err == nil && result.Outcome != controller.Unchanged {
		r.events.Eventf(shelf, result.Object, result.EventType(), string(result.Outcome), "Ensure", "%s", result.Message)
	}
	return ctrl.Result{}, err
}
