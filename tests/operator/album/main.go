// Command album is an operator that runs only where it has all that its pod would have. The tests
// build it with the modules of adapters/go/example.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"log"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func newAlbum() *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{"apiVersion": "example.com/v1", "kind": "Album"}}
}

type reconciler struct {
	client.Client
	image string
}

func (r reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	album := newAlbum()
	if err := r.Get(ctx, request.NamespacedName, album); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	theme, _, _ := unstructured.NestedString(album.Object, "spec", "theme")
	variables := []corev1.EnvVar{{Name: "THEME", Value: theme}}
	for _, name := range []string{"POD_NAMESPACE", "REGION", "RELEASE"} {
		variables = append(variables, corev1.EnvVar{Name: name, Value: os.Getenv(name)})
	}
	labels := map[string]string{"album": album.GetName()}
	deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: request.Name, Namespace: request.Namespace}}
	_, err := ctrl.CreateOrUpdate(ctx, r.Client, deployment, func() error {
		pod := &deployment.Spec.Template
		if pod.Spec.Containers == nil {
			pod.Spec.Containers = []corev1.Container{{Name: "album"}}
		}
		deployment.Spec.Selector = &metav1.LabelSelector{MatchLabels: labels}
		pod.Labels = labels
		pod.Spec.Containers[0].Image = r.image
		pod.Spec.Containers[0].Env = variables
		return ctrl.SetControllerReference(album, deployment, r.Scheme())
	})
	return ctrl.Result{}, err
}

func setDefaults(_ context.Context, request admission.Request) admission.Response {
	album := newAlbum()
	must(0, album.UnmarshalJSON(request.Object.Raw))
	if _, found, _ := unstructured.NestedString(album.Object, "spec", "theme"); !found {
		must(0, unstructured.SetNestedField(album.Object, "light", "spec", "theme"))
	}
	return admission.PatchResponseFromRaw(request.Object.Raw, must(album.MarshalJSON()))
}

func validate(_ context.Context, request admission.Request) admission.Response {
	album := newAlbum()
	must(0, album.UnmarshalJSON(request.Object.Raw))
	if theme, _, _ := unstructured.NestedString(album.Object, "spec", "theme"); theme == "neon" {
		return admission.Denied("neon hurts the eyes")
	}
	return admission.Allowed("")
}

// What v1 calls the theme is the skin in v1alpha1.
func convert(out http.ResponseWriter, in *http.Request) {
	var review struct {
		Request struct {
			UID, DesiredAPIVersion string
			Objects                []map[string]any
		}
	}
	must(0, json.NewDecoder(in.Body).Decode(&review))
	from, to := "skin", "theme"
	if review.Request.DesiredAPIVersion != "example.com/v1" {
		from, to = to, from
	}
	for _, object := range review.Request.Objects {
		object["apiVersion"] = review.Request.DesiredAPIVersion
		if spec, _ := object["spec"].(map[string]any); spec[from] != nil {
			spec[to] = spec[from]
			delete(spec, from)
		}
	}
	out.Header().Set("Content-Type", "application/json")
	must(0, json.NewEncoder(out).Encode(map[string]any{
		"apiVersion": "apiextensions.k8s.io/v1",
		"kind":       "ConversionReview",
		"response": map[string]any{
			"uid":              review.Request.UID,
			"convertedObjects": review.Request.Objects,
			"result":           map[string]string{"status": "Success"},
		},
	}))
}

func main() {
	settings := flag.String("settings", "", "the folder in which its ConfigMap is mounted")
	certificates := flag.String("certificates", "", "the folder of its serving certificate")
	flag.Parse()
	ctrl.SetLogger(logr.FromSlogHandler(slog.Default().Handler()))
	must(net.LookupHost("localhost"))
	image := must(os.ReadFile(filepath.Join(*settings, "image")))
	manager := must(ctrl.NewManager(must(rest.InClusterConfig()), ctrl.Options{
		LeaderElection:   true,
		LeaderElectionID: "album",
		Metrics:          metrics.Options{BindAddress: "0"},
		WebhookServer:    webhook.NewServer(webhook.Options{CertDir: *certificates}),
	}))
	server := manager.GetWebhookServer()
	server.Register("/default", &admission.Webhook{Handler: admission.HandlerFunc(setDefaults)})
	server.Register("/validate", &admission.Webhook{Handler: admission.HandlerFunc(validate)})
	server.Register("/convert", http.HandlerFunc(convert))
	must(0, ctrl.NewControllerManagedBy(manager).For(newAlbum()).Owns(&appsv1.Deployment{}).
		Complete(reconciler{manager.GetClient(), string(image)}))
	must(0, manager.Start(ctrl.SetupSignalHandler()))
}
