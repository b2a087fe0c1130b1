package compat_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/specdrift/specdrift/adapters/go/controller"
)

// An operator's own tests often use the fake client, which has no uids, scopes or dry runs.
func TestSetOnTheFakeClient(t *testing.T) {
	c := fake.NewClientBuilder().Build()
	set := &controller.Set{
		Client: c, Owns: []client.Object{&corev1.ConfigMap{}},
		CreateOnly: map[string][]string{"Secret": {"data.password"}}, Recreate: []string{"Deployment"},
		Options: controller.Options{AllowDataLoss: true},
	}
	identity := metav1.ObjectMeta{Namespace: "books", Name: "main"}
	owner, ingress := &corev1.ServiceAccount{ObjectMeta: identity}, &networkingv1.Ingress{ObjectMeta: identity}
	more := withKey("a").(*corev1.ConfigMap)
	more.Data["b"], more.Labels = "2", map[string]string{"tier": "gold"}
	for i, desired := range []client.Object{withKey("a"), more, more} {
		result, err := set.Ensure(t.Context(), owner, desired, ingress)
		if err != nil || !result.Converged || len(result.Changes) != 2-i {
			t.Fatal(result, err)
		}
	}
	other := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: "books", Name: "other"}}
	if result, err := set.DeleteAll(t.Context(), other); err != nil || len(result.Changes) > 0 {
		t.Error("for another owner:", result, err)
	}
	stored := &corev1.ConfigMap{}
	if err := c.Get(t.Context(), client.ObjectKeyFromObject(more), stored); stored.Data["b"] != "2" || stored.Labels["tier"] != "gold" {
		t.Error(stored, err)
	}
}

// The fake client leaves stringData as it is, where a server would turn it into data.
func TestSetKeepsAGeneratedValueOnTheFakeClient(t *testing.T) {
	set := &controller.Set{Client: fake.NewClientBuilder().Build(), CreateOnly: map[string][]string{"Secret": {"data.password"}}}
	identity := metav1.ObjectMeta{Namespace: "books", Name: "main"}
	owner := &corev1.ServiceAccount{ObjectMeta: identity}
	for _, password := range []string{"first", "second"} {
		secret := &corev1.Secret{ObjectMeta: identity, StringData: map[string]string{"password": password}}
		if result, err := set.Ensure(t.Context(), owner, secret); err != nil || !result.Converged {
			t.Fatal(result, err)
		}
	}
	if kept, err := set.Generated(t.Context(), owner, "main", "password", "third"); kept != "first" {
		t.Error(kept, err)
	}
}
