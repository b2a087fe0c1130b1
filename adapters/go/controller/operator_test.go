package controller_test

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/specdrift/specdrift/adapters/go/controller"
)

// operator is a Set and its owner, with a record of the requests that no cache could answer.
type operator struct {
	*cluster
	set      *controller.Set
	owner    client.Object
	consent  controller.Consent
	requests []string
}

func newOperator(t *testing.T) *operator {
	o := &operator{cluster: newCluster(t)}
	o.owner = &corev1.ServiceAccount{ObjectMeta: o.meta()}
	o.createAs("test", o.owner)
	o.set = o.newSet()
	return o
}

func (o *operator) newSet() *controller.Set {
	return &controller.Set{
		Client: o.failing("", nil),
		Owns:   []client.Object{&appsv1.Deployment{}, &corev1.Service{}, &corev1.PersistentVolumeClaim{}},
	}
}

// failing is a client that records requests, and answers one sort of them with the error.
func (o *operator) failing(request string, refusal error) client.Client {
	send := func(verb string, object client.Object, do func() error) error {
		o.requests = append(o.requests, verb+" "+must(o.client.GroupVersionKindFor(object)).Kind)
		if o.requests[len(o.requests)-1] == request {
			return refusal
		}
		return do()
	}
	return interceptor.NewClient(o.client, interceptor.Funcs{
		Get: func(ctx context.Context, server client.WithWatch, key client.ObjectKey, object client.Object, _ ...client.GetOption) error {
			get := func() error { return server.Get(ctx, key, object) }
			if key.Namespace == "" && strings.Contains(key.Name, ".") {
				return send("get", object, get)
			}
			return get()
		},
		Create: func(ctx context.Context, server client.WithWatch, object client.Object, options ...client.CreateOption) error {
			verb := "create"
			if new(client.CreateOptions).ApplyOptions(options).DryRun != nil {
				verb = "try to create"
			}
			return send(verb, object, func() error { return server.Create(ctx, object, options...) })
		},
		Patch: func(ctx context.Context, server client.WithWatch, object client.Object, patch client.Patch, options ...client.PatchOption) error {
			verb := "patch"
			if new(client.PatchOptions).ApplyOptions(options).DryRun != nil {
				verb = "try"
			}
			return send(verb, object, func() error { return server.Patch(ctx, object, patch, options...) })
		},
		Delete: func(ctx context.Context, server client.WithWatch, object client.Object, options ...client.DeleteOption) error {
			return send("delete", object, func() error { return server.Delete(ctx, object, options...) })
		},
	})
}

func (o *operator) ensureAll(desired []client.Object, requests ...string) controller.SetResult {
	o.Helper()
	o.requests = nil
	result, err := o.set.With(o.consent).Ensure(context.Background(), o.owner, desired...)
	if err != nil {
		o.Fatal(err)
	}
	o.expectRequests(requests...)
	return result
}

// ensureAny is for a test in which the requests do not matter.
func (o *operator) ensureAny(desired ...client.Object) controller.SetResult {
	o.Helper()
	o.requests = nil
	result, err := o.set.With(o.consent).Ensure(context.Background(), o.owner, desired...)
	if err != nil {
		o.Fatal(err)
	}
	return result
}

// owned gives the object the controller reference, as an earlier release of the operator did.
func (o *operator) owned(object client.Object) client.Object {
	return must(object, controllerutil.SetControllerReference(o.owner, object, o.client.Scheme()))
}

func (o *operator) expectRequests(want ...string) {
	o.Helper()
	if !slices.Equal(o.requests, want) {
		o.Fatalf("it sent %q, want %q", o.requests, want)
	}
}

func (c *cluster) service(app string) *corev1.Service {
	return &corev1.Service{ObjectMeta: c.meta(), Spec: corev1.ServiceSpec{
		Selector: map[string]string{"app": app}, Ports: []corev1.ServicePort{{Port: 80}},
	}}
}

// mounting is a Deployment that uses the claim.
func (c *cluster) mounting() *appsv1.Deployment {
	deployment := c.deployment()
	podOf(deployment).Volumes = []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{
		PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "main"},
	}}}
	return deployment
}

// mirrorImages installs a webhook, on loopback, that rewrites the images of the namespace's Deployments.
func (c *cluster) mirrorImages() {
	server := httptest.NewTLSServer(http.HandlerFunc(admitWithMirror))
	c.Cleanup(server.Close)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	c.createAs("test", fromJSON(`{"apiVersion": "admissionregistration.k8s.io/v1", "kind": "MutatingWebhookConfiguration",
		"metadata": {"name": %[1]q},
		"webhooks": [{"name": "mirror.example.com", "admissionReviewVersions": ["v1"], "sideEffects": "None",
		"timeoutSeconds": 30, "clientConfig": {"url": %[2]q, "caBundle": %[3]s},
		"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": %[1]q}},
		"rules": [{"apiGroups": ["apps", "batch"], "apiVersions": ["v1"], "resources": ["deployments", "jobs"], "operations": ["CREATE", "UPDATE"]}]}]}`,
		c.namespace, server.URL, must(json.Marshal(authority))))
	c.await("the webhook", func() bool {
		trial := c.deployment()
		return c.client.Create(context.Background(), trial, client.DryRunAll) == nil &&
			strings.HasPrefix(podOf(trial).Containers[0].Image, "mirror.test/")
	})
}

func admitWithMirror(w http.ResponseWriter, request *http.Request) {
	review, deployment := &admissionv1.AdmissionReview{}, &appsv1.Deployment{}
	must(0, json.NewDecoder(request.Body).Decode(review))
	must(0, json.Unmarshal(review.Request.Object.Raw, deployment))
	image := strings.Replace(podOf(deployment).Containers[0].Image, "example.com/", "mirror.test/", 1)
	patchType := admissionv1.PatchTypeJSONPatch
	review.Response = &admissionv1.AdmissionResponse{
		UID: review.Request.UID, Allowed: true, PatchType: &patchType,
		Patch: fmt.Appendf(nil, `[{"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": %q}]`, image),
	}
	must(0, json.NewEncoder(w).Encode(review))
}

func (c *cluster) await(what string, isThere func() bool) {
	c.Helper()
	for deadline := time.Now().Add(time.Minute); !isThere(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.Fatal("waited in vain for", what)
		}
	}
}
