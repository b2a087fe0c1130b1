// This command reconciles large ConfigMaps behind a cache, as an operator does, by a Set or by its
// peer. It goes on until the cache has the edit, and then reconciles at rest.
package main

import (
	"context"
	"log"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	runtimelog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/specdrift/specdrift/adapters/go/controller"
)

const reconcilesAtRest = 5

type reconciler func(ctx context.Context, owner client.Object, desired []client.Object)

var methods = map[string]func(client.Client) reconciler{
	"set": func(c client.Client) reconciler {
		set := &controller.Set{Client: c, Owns: []client.Object{&corev1.ConfigMap{}}}
		return func(ctx context.Context, owner client.Object, desired []client.Object) {
			must(set.Ensure(ctx, owner, desired...))
		}
	},
	"create-or-update": func(c client.Client) reconciler {
		return func(ctx context.Context, owner client.Object, desired []client.Object) {
			for _, each := range desired {
				live := &corev1.ConfigMap{ObjectMeta: each.(*corev1.ConfigMap).ObjectMeta}
				must(controllerutil.CreateOrUpdate(ctx, c, live, func() error {
					live.Data = each.(*corev1.ConfigMap).Data
					return controllerutil.SetControllerReference(owner, live, c.Scheme())
				}))
			}
		}
	},
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func cachingClient(ctx context.Context, kubeconfig, namespace string) client.Client {
	config := must(clientcmd.RESTConfigFromKubeConfig(must(os.ReadFile(kubeconfig))))
	config.QPS = -1
	informers := must(cache.New(config, cache.Options{DefaultNamespaces: map[string]cache.Config{namespace: {}}}))
	go func() { must(0, informers.Start(ctx)) }()
	informers.WaitForCacheSync(ctx)
	return must(client.New(config, client.Options{Cache: &client.CacheOptions{Reader: informers}}))
}

func build(namespace string, count, kib int, digit string) (desired []client.Object) {
	for i := range count {
		desired = append(desired, &corev1.ConfigMap{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "part-" + strconv.Itoa(i)},
			Data:       map[string]string{"text": strings.Repeat(digit, kib<<10)},
		})
	}
	return desired
}

func awaitCache(ctx context.Context, c client.Client, desired []client.Object) {
	for _, each := range desired {
		for live := new(corev1.ConfigMap); live.Data["text"] != each.(*corev1.ConfigMap).Data["text"]; time.Sleep(5 * time.Millisecond) {
			must(0, client.IgnoreNotFound(c.Get(ctx, client.ObjectKeyFromObject(each), live)))
			must(0, ctx.Err())
		}
	}
}

func main() {
	log.SetFlags(0)
	runtimelog.SetLogger(logr.Discard())
	if len(os.Args) != 7 || methods[os.Args[1]] == nil {
		log.Fatal("usage: go-operator set|create-or-update KUBECONFIG NAMESPACE COUNT KIB EDITION")
	}
	namespace, count, kib := os.Args[3], must(strconv.Atoi(os.Args[4])), must(strconv.Atoi(os.Args[5]))
	digit := os.Args[6][len(os.Args[6])-1:]
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	c := cachingClient(ctx, os.Args[2], namespace)
	owner := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "owner", UID: "owner"}}
	reconcile := methods[os.Args[1]](c)
	for range 1 + reconcilesAtRest {
		desired := build(namespace, count, kib, digit)
		reconcile(ctx, owner, desired)
		awaitCache(ctx, c, desired)
	}
}
