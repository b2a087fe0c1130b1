package controller_test

import (
	"context"
	"os"
	"reflect"
	"slices"
	"testing"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/specdrift/specdrift/adapters/go/controller"
)

// cluster is a namespace of its own on the test's API server.
type cluster struct {
	*testing.T
	client    client.WithWatch
	namespace string
}

func newCluster(t *testing.T) *cluster {
	path := os.Getenv("SPECDRIFT_TEST_KUBECONFIG")
	if path == "" {
		t.Skip("this needs the API server that `make test-go` starts")
	}
	config := must(clientcmd.RESTConfigFromKubeConfig(must(os.ReadFile(path))))
	config.QPS = -1
	c := &cluster{T: t, client: must(client.NewWithWatch(config, client.Options{}))}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}
	c.createAs("test", namespace)
	c.namespace = namespace.Name
	return c
}

func init() {
	log.SetLogger(logr.Discard())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (c *cluster) createAs(manager string, object client.Object) {
	c.Helper()
	if err := c.client.Create(context.Background(), object, client.FieldOwner(manager)); err != nil {
		c.Fatal(err)
	}
}

func (c *cluster) updateAs(manager string, object client.Object) {
	c.Helper()
	if err := c.client.Update(context.Background(), object, client.FieldOwner(manager)); err != nil {
		c.Fatal(err)
	}
}

func (c *cluster) ensure(desired client.Object, options *controller.Options, want controller.Outcome) controller.Result {
	c.Helper()
	return c.ensureThrough(c.client, desired, options, want)
}

func (c *cluster) ensureThrough(through client.Client, desired client.Object, options *controller.Options, want controller.Outcome) controller.Result {
	c.Helper()
	result, err := controller.Ensure(context.Background(), through, desired, options)
	if err != nil || result.Outcome != want {
		c.Fatalf("got %q (%v), error %v; want %s", result.Outcome, result, err, want)
	}
	return result
}

// withCache is like a manager's client: typed reads get what distort makes of them, and
// unstructured ones go to the server.
func (c *cluster) withCache(distort func(client.Object) error) client.WithWatch {
	get := func(ctx context.Context, server client.WithWatch, key client.ObjectKey, object client.Object, _ ...client.GetOption) error {
		err := server.Get(ctx, key, object)
		if _, uncached := object.(runtime.Unstructured); uncached {
			return err
		}
		return distort(object)
	}
	return interceptor.NewClient(c.client, interceptor.Funcs{Get: get})
}

// beforePatches runs hook ahead of each patch that is no dry run.
func (c *cluster) beforePatches(hook func()) client.Client {
	patch := func(ctx context.Context, server client.WithWatch, object client.Object, patch client.Patch, options ...client.PatchOption) error {
		if new(client.PatchOptions).ApplyOptions(options).DryRun == nil {
			hook()
		}
		return server.Patch(ctx, object, patch, options...)
	}
	return interceptor.NewClient(c.client, interceptor.Funcs{Patch: patch})
}

func (c *cluster) meta() metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: "main", Namespace: c.namespace}
}

// deployment has an environment variable for each name.
func (c *cluster) deployment(names ...string) *appsv1.Deployment {
	server := corev1.Container{Name: "server", Image: "example.com/server:1"}
	for _, name := range names {
		server.Env = append(server.Env, corev1.EnvVar{Name: name, Value: "sesame"})
	}
	return &appsv1.Deployment{ObjectMeta: c.meta(), Spec: appsv1.DeploymentSpec{
		Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": "main"}},
		Template: corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": "main"}},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{server}},
		},
	}}
}

func (c *cluster) claim(size string) *corev1.PersistentVolumeClaim {
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: c.meta()}
	claim.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
	claim.Spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(size)}
	return claim
}

func podOf(object client.Object) *corev1.PodSpec {
	return &object.(*appsv1.Deployment).Spec.Template.Spec
}

// stored gives the object of that type and name as the server has it.
func stored[T client.Object](c *cluster, object T) T {
	c.Helper()
	live := reflect.New(reflect.TypeOf(object).Elem()).Interface().(T)
	live.GetObjectKind().SetGroupVersionKind(object.GetObjectKind().GroupVersionKind())
	if err := c.client.Get(context.Background(), client.ObjectKeyFromObject(object), live); err != nil {
		c.Fatal(err)
	}
	return live
}

func (c *cluster) expectEnv(result controller.Result, want ...string) {
	c.Helper()
	var got []string
	for _, variable := range podOf(stored(c, result.Object)).Containers[0].Env {
		got = append(got, variable.Name)
	}
	if !slices.Equal(got, want) {
		c.Errorf("the environment has %v, want %v", got, want)
	}
}
