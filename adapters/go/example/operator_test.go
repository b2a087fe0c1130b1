package main

import (
	"context"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

func TestOperator(t *testing.T) {
	w := newWorld(t)
	w.check(w.user.Create(t.Context(), w.shelf))
	w.awaitFresh()
	for _, headless := range []*bool{new(true), new(false), nil, new(true), nil} {
		w.setHeadless(headless)
		w.awaitFresh()
	}
	w.await("an Event that says why", w.hasEventAbout("Patched Deployment default/main: ", "containers[viewer]"))

	w.addSidecar()
	for _, headless := range []*bool{new(true), new(false)} {
		w.setHeadless(headless)
		w.awaitFresh(sidecar)
	}

	w.awaitCache()
	before, again := w.requests.Load(), newReconciler(w.manager)
	for range 100 {
		_, err := again.Reconcile(t.Context(), ctrl.Request{NamespacedName: w.key})
		w.check(err)
	}
	if after := w.requests.Load(); before < 8 || after != before {
		t.Errorf("it had made %d requests, and after 100 more reconciles %d", before, after)
	}
}

var sidecar = corev1.Container{Name: "sidecar", Image: "example.com/mesh:1"}

// world is a running operator, and a user with one Shelf.
type world struct {
	*testing.T
	user     client.Client
	manager  ctrl.Manager
	requests atomic.Int32 // The operator's, other than watches and Events.
	shelf    *Shelf
	key      client.ObjectKey
}

func newWorld(t *testing.T) *world {
	path := os.Getenv("SPECDRIFT_TEST_KUBECONFIG")
	if path == "" {
		t.Skip("this needs the API server that `make test-go` starts")
	}
	ctrl.SetLogger(logr.Discard())
	addShelves(scheme.Scheme)
	config := must(clientcmd.RESTConfigFromKubeConfig(must(os.ReadFile(path))))
	config.QPS = -1
	w := &world{T: t, user: must(client.New(config, client.Options{}))}
	w.shelf = &Shelf{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "main"}}
	w.key = client.ObjectKeyFromObject(w.shelf)
	w.installCRD()
	w.startOperator(rest.CopyConfig(config))
	return w
}

func (w *world) installCRD() {
	crd := &unstructured.Unstructured{}
	w.check(yaml.Unmarshal(must(os.ReadFile("crd.yaml")), crd))
	w.check(w.user.Create(w.Context(), crd))
	w.await("the CRD", func() bool { return w.user.List(w.Context(), &ShelfList{}) == nil })
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

func (w *world) startOperator(config *rest.Config) {
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(request *http.Request) (*http.Response, error) {
			if !request.URL.Query().Has("watch") && !strings.Contains(request.URL.Path, "/events") {
				w.requests.Add(1)
			}
			return next.RoundTrip(request)
		})
	})
	w.manager = must(newManager(config))
	stopped := make(chan error)
	go func(ctx context.Context) { stopped <- w.manager.Start(ctx) }(w.Context())
	w.Cleanup(func() { w.check(<-stopped) })
}

func (w *world) setHeadless(headless *bool) {
	change := client.MergeFrom(w.shelf.DeepCopyObject().(*Shelf))
	w.shelf.Spec.Headless = headless
	w.check(w.user.Patch(w.Context(), w.shelf, change))
}

func (w *world) addSidecar() {
	live := w.deploymentFrom(w.user)
	live.Spec.Template.Spec.Containers = append(live.Spec.Template.Spec.Containers, sidecar)
	w.check(w.user.Update(w.Context(), live, client.FieldOwner("mesh")))
}

// awaitFresh waits until the Deployment equals what the server would make of a new one.
func (w *world) awaitFresh(added ...corev1.Container) {
	w.Helper()
	fresh := deploymentFor(w.shelf)
	fresh.Name = "fresh"
	w.check(ctrl.SetControllerReference(w.shelf, fresh, scheme.Scheme))
	fresh.Spec.Template.Spec.Containers = append(fresh.Spec.Template.Spec.Containers, added...)
	w.check(w.user.Create(w.Context(), fresh, client.DryRunAll))
	w.await("a Deployment like a fresh one", func() bool {
		live := w.deploymentFrom(w.user)
		return equality.Semantic.DeepEqual(
			[]any{live.Spec, live.Labels, live.Annotations, live.OwnerReferences},
			[]any{fresh.Spec, fresh.Labels, fresh.Annotations, fresh.OwnerReferences})
	})
	w.await("a viewer's Service only with the viewer", func() bool {
		err := w.user.Get(w.Context(), client.ObjectKey{Namespace: w.key.Namespace, Name: "main-viewer"}, &corev1.Service{})
		return apierrors.IsNotFound(err) == w.shelf.Spec.isHeadless()
	})
}

func (w *world) awaitCache() {
	w.await("the cache, with a Ready condition for the last edit", func() bool {
		cache, shelf, services := w.manager.GetClient(), &Shelf{}, &corev1.ServiceList{}
		w.check(cache.Get(w.Context(), w.key, shelf))
		w.check(cache.List(w.Context(), services, client.MatchingLabels(labelsFor(shelf))))
		ready := meta.FindStatusCondition(shelf.Status.Conditions, "Ready")
		return ready != nil && ready.ObservedGeneration == w.shelf.Generation && ready.Reason == "InProgress" &&
			len(services.Items) == 2 && w.deploymentFrom(cache).ResourceVersion == w.deploymentFrom(w.user).ResourceVersion
	})
	w.await("the operator to rest", func() bool {
		before := w.requests.Load()
		time.Sleep(time.Second)
		return w.requests.Load() == before
	})
}

func (w *world) deploymentFrom(reader client.Reader) *appsv1.Deployment {
	live := &appsv1.Deployment{}
	w.check(client.IgnoreNotFound(reader.Get(w.Context(), w.key, live)))
	return live
}

func (w *world) hasEventAbout(start, part string) func() bool {
	return func() bool {
		var events eventsv1.EventList
		w.check(w.user.List(w.Context(), &events, client.InNamespace(w.key.Namespace)))
		return slices.ContainsFunc(events.Items, func(event eventsv1.Event) bool {
			return strings.HasPrefix(event.Note, start) && strings.Contains(event.Note, part)
		})
	}
}

func (w *world) await(what string, isThere func() bool) {
	w.Helper()
	for deadline := time.Now().Add(time.Minute); !isThere(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.Fatal("waited in vain for", what)
		}
	}
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
