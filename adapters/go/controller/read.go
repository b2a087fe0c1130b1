package controller

import (
	"context"
	"reflect"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type reader func(context.Context) (client.Object, error)

// blank gives an object with the desired one's type and identity, and nothing else.
func (t *task) blank() client.Object {
	object := reflect.New(reflect.TypeOf(t.desired).Elem()).Interface().(client.Object)
	object.GetObjectKind().SetGroupVersionKind(t.kind())
	object.SetNamespace(t.desired.GetNamespace())
	object.SetName(t.desired.GetName())
	return object
}

func (t *task) readCached(ctx context.Context) (client.Object, error) {
	return t.readFrom(ctx, t.client)
}

func (t *task) readFresh(ctx context.Context) (client.Object, error) {
	if t.APIReader != nil {
		return t.readFrom(ctx, t.APIReader)
	}
	// A manager's client goes to the server for unstructured objects, unless told to cache them.
	whole := &unstructured.Unstructured{}
	whole.SetGroupVersionKind(t.kind())
	if err := t.client.Get(ctx, client.ObjectKeyFromObject(t.desired), whole); err != nil {
		return nil, err
	}
	live := t.blank()
	return live, runtime.DefaultUnstructuredConverter.FromUnstructured(whole.Object, live)
}

func (t *task) readFrom(ctx context.Context, source client.Reader) (client.Object, error) {
	live := t.blank()
	return live, source.Get(ctx, client.ObjectKeyFromObject(live), live)
}
