package controller_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/specdrift/specdrift/adapters/go/controller"
)

func TestSetCreatesInOrderAndThenRests(t *testing.T) {
	o := newOperator(t)
	var absent *corev1.Secret
	desired := []client.Object{o.service("main"), absent, o.mounting(), o.claim("1Gi")}
	desired[0].SetNamespace("")
	result := o.ensureAll(desired, "create PersistentVolumeClaim", "create Deployment", "create Service")
	if !result.Converged || result.Ready.Status != metav1.ConditionFalse || result.Ready.Reason != "InProgress" {
		t.Errorf("with no pods it has converged: %v, and is %+v", result.Converged, result.Ready)
	}
	if !metav1.IsControlledBy(stored(o.cluster, o.service("main")), o.owner) || len(desired[0].GetOwnerReferences()) > 0 {
		t.Error("the controller reference belongs on the live object alone")
	}
	if result = o.ensureAll(desired); len(result.Changes) > 0 || result.Report.NeedsUpdating {
		t.Error("at rest:", result)
	}
}

func TestSetDeletesOnlyItsOwnLeftovers(t *testing.T) {
	o := newOperator(t)
	o.createAs("stranger", o.service("main"))
	o.ensureAll([]client.Object{o.deployment()}, "create Deployment")
	o.requests = nil
	result := must(o.set.DeleteAll(context.Background(), o.owner))
	o.expectRequests("delete Deployment")
	o.expectOutcomes(result, controller.Deleted)
	if result.Ready.Status != metav1.ConditionTrue {
		t.Error(result.Ready)
	}
}

var storageOff = controller.Consent{DataLoss: []string{"Deployment/main", "PersistentVolumeClaim/main"}}

func TestSetKeepsAClaimUntilDataLossIsAllowed(t *testing.T) {
	o := newOperator(t)
	o.ensureAll([]client.Object{o.mounting(), o.claim("1Gi")}, "create PersistentVolumeClaim", "create Deployment")
	without := []client.Object{o.deployment()}
	result := o.ensureAll(without, "try Deployment")
	o.expectOutcomes(result, controller.Withheld, controller.Withheld)
	if result.Converged || result.Ready.Reason != "Withheld" || strings.Contains(result.String(), "--allow") {
		t.Error(result, result.Ready)
	}
	o.ensureAll(without)

	o.consent = storageOff
	result = o.ensureAll(without, "patch Deployment", "delete PersistentVolumeClaim")
	if !result.Converged || !result.RestartsPods {
		t.Errorf("converged: %v, restarts: %v", result.Converged, result.RestartsPods)
	}
	o.ensureAll(without)
	// The claim's finalizer stays, as no controller runs. No pod may come to rely on it now.
	o.expectOutcomes(o.ensureAll([]client.Object{o.mounting(), o.claim("1Gi")}, "try Deployment"),
		controller.Withheld, controller.Terminating)
}

func TestSetDeletesNothingAfterARefusal(t *testing.T) {
	o := newOperator(t)
	o.ensureAll([]client.Object{o.mounting(), o.claim("1Gi")}, "create PersistentVolumeClaim", "create Deployment")
	o.requests = nil
	result, err := o.set.With(storageOff).Ensure(context.Background(), o.owner, o.deployment("A=B"), o.service("main"))
	if !apierrors.IsInvalid(err) || result.Ready.Reason != "Failed" {
		t.Error(err, result.Ready)
	}
	o.expectRequests("try Deployment", "patch Deployment", "create Service")
}

func TestSetTurnsAServiceOnlyToPodsThatExist(t *testing.T) {
	o := newOperator(t)
	o.ensureAll([]client.Object{o.deployment(), o.service("main")}, "create Deployment", "create Service")
	renamed := o.deployment()
	renamed.Spec.Selector.MatchLabels["app"], renamed.Spec.Template.Labels["app"] = "other", "other"
	desired := []client.Object{renamed, o.service("other")}
	o.expectOutcomes(o.ensureAll(desired, "try to create Deployment"), controller.NeedsRecreating, controller.NeedsAttention)

	o.set = o.newSet()
	o.set.Recreate = []string{"Deployment"}
	result := o.ensureAll(desired, "try to create Deployment", "try to create Deployment", "delete Deployment", "create Deployment", "try Service", "patch Service")
	o.expectOutcomes(result, controller.Recreated, controller.Patched)
	if !result.Converged || !result.RestartsPods {
		t.Errorf("converged: %v, restarts: %v", result.Converged, result.RestartsPods)
	}
}

func TestSetDoesNotDeleteWhatItCannotRecreate(t *testing.T) {
	o := newOperator(t)
	o.set.Recreate = []string{"Deployment"}
	o.ensureAll([]client.Object{o.deployment()}, "create Deployment")
	broken := o.deployment()
	broken.Spec.Selector.MatchLabels["app"] = "none of its pods"
	o.requests = nil
	if _, err := o.set.Ensure(context.Background(), o.owner, broken); !apierrors.IsInvalid(err) {
		t.Error(err)
	}
	o.expectRequests("try to create Deployment")
}

func TestSetRecreatesNoData(t *testing.T) {
	o := newOperator(t)
	o.set.Recreate = []string{"Secret"}
	claim, secret := o.claim("1Gi"), &corev1.Secret{ObjectMeta: o.meta()}
	o.ensureAll([]client.Object{claim, secret}, "create PersistentVolumeClaim", "create Secret")
	claim.Spec.AccessModes[0], secret.Type = corev1.ReadWriteMany, "example.com/other"
	if result := o.ensureAll([]client.Object{claim, secret}); result.Converged || len(result.Changes) != 2 {
		t.Error(result)
	}
}

func TestSetWritesSomeFieldsOnlyAtCreation(t *testing.T) {
	o := newOperator(t)
	o.set.CreateOnly = map[string][]string{"Secret/main": {"data.password"}}
	o.set.Rules = []byte(`{"specdrift": 1, "waivers": [{"path": "data.waived", "reason": "a test"}]}`)
	secret := func(value string) []client.Object {
		data := map[string]string{"password": value, "waived": value, "user": value}
		return []client.Object{&corev1.Secret{ObjectMeta: o.meta(), StringData: data}}
	}
	o.ensureAll(secret("first"), "create Secret")
	result := o.ensureAll(secret("second"), "try Secret", "patch Secret")
	if data := fmt.Sprintf("%s", stored(o.cluster, result.Changes[0].Object).(*corev1.Secret).Data); data != "map[password:first user:second waived:first]" {
		t.Error(data)
	}
	const secondInBase64 = "c2Vjb25k"
	if shown := fmt.Sprintf("%v %s", result, result.Report.Objects[0].Findings[0].Expected); strings.Contains(shown, secondInBase64) {
		t.Error(shown)
	}
}

func TestSetObservesWithoutWriting(t *testing.T) {
	o := newOperator(t)
	o.createAs("old-operator", o.owned(o.deployment("OLD")))
	o.set.ObserveOnly = true
	result := o.ensureAll([]client.Object{o.deployment(), o.service("main")})
	o.expectOutcomes(result, controller.Observed, controller.Observed)
	if result.Converged || !result.RestartsPods || !strings.Contains(result.String(), "env[OLD]") {
		t.Error(result)
	}
}

func TestSetRemembersWhatAdmissionKeeps(t *testing.T) {
	o := newOperator(t)
	o.mirrorImages()
	o.ensureAll([]client.Object{o.deployment()}, "create Deployment", "try Deployment")
	if result := o.ensureAll([]client.Object{o.deployment()}); !result.Converged || len(result.Changes) > 0 {
		t.Error(result)
	}
	newer := o.deployment()
	podOf(newer).Containers[0].Image = "example.com/server:2"
	result := o.ensureAll([]client.Object{newer}, "try Deployment", "patch Deployment", "try Deployment")
	if image := podOf(stored(o.cluster, newer)).Containers[0].Image; image != "mirror.test/server:2" || !result.Converged {
		t.Error(image, result)
	}
	o.ensureAll([]client.Object{newer})
}

func TestSetTakesOverFromAnOlderOperator(t *testing.T) {
	o := newOperator(t)
	o.createAs("old-operator", o.owned(o.deployment("OLD")))
	o.ensureAll([]client.Object{o.deployment("OLD")})
	o.expectEnv(o.ensureAll([]client.Object{o.deployment()}, "try Deployment", "patch Deployment").Changes[0])

	rival := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "rival", Namespace: o.namespace, UID: "theirs"}}
	if _, err := o.set.Ensure(context.Background(), rival, o.deployment()); !errors.As(err, new(*controllerutil.AlreadyOwnedError)) {
		t.Error("got", err)
	}
}

func TestSetKeepsAdditionsToWhatItCannotOwn(t *testing.T) {
	o := newOperator(t)
	desired := []client.Object{&rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: o.namespace, Labels: map[string]string{"app": "main"}}}}
	live := stored(o.cluster, o.ensureAny(desired...).Changes[0].Object)
	live.GetAnnotations()["audited"] = "yes"
	o.updateAs("stranger", live)
	o.ensureAll(desired)
}

func TestSetSeesPastAStaleCache(t *testing.T) {
	o := newOperator(t)
	o.ensureAll([]client.Object{o.deployment("A")}, "create Deployment")
	o.set = o.newSet()
	o.set.Client = o.withCache(func(client.Object) error { return apierrors.NewNotFound(appsv1.Resource("deployments"), "main") })
	result := o.ensureAll([]client.Object{o.deployment("B")})
	o.expectOutcomes(result, controller.Patched)
	o.expectEnv(result.Changes[0], "B")
}

func TestSetLeavesADeletedOwnerAlone(t *testing.T) {
	o := newOperator(t)
	o.owner.SetDeletionTimestamp(&metav1.Time{Time: time.Now()})
	o.ensureAll([]client.Object{o.deployment()})
}

// newRack installs a CRD with a default, and with one inside a keyed list, and gives an object.
func (o *operator) newRack(spec string) *unstructured.Unstructured {
	group := o.namespace + ".example.com"
	o.createAs("test", fromJSON(`{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
		"metadata": {"name": "racks.%[1]s"},
		"spec": {"group": "%[1]s", "names": {"kind": "Rack", "plural": "racks"}, "scope": "Namespaced",
		"versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {"type": "object",
		"properties": {"spec": {"type": "object", "properties": {"rows": {"type": "integer", "default": 3},
		"ports": {"type": "array", "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["port", "protocol"],
			"items": {"type": "object", "required": ["port"], "properties": {"port": {"type": "integer"},
			"protocol": {"type": "string", "default": "TCP"}, "weight": {"type": "integer", "default": 1}}}},
		"slots": {"type": "array", "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"],
			"items": {"type": "object", "required": ["name"], "properties": {"name": {"type": "string"},
			"weight": {"type": "integer", "default": 1}}}}}}}}}}]}}`, group))
	rack := fromJSON(`{"apiVersion": "%s/v1", "kind": "Rack", "metadata": {"name": "main", "namespace": %q}, "spec": %s}`, group, o.namespace, spec)
	o.await("the CRD", func() bool {
		return newCluster(o.T).client.Create(context.Background(), rack.DeepCopy(), client.DryRunAll) == nil
	})
	return rack
}

func TestSetReadsACRDOnce(t *testing.T) {
	o := newOperator(t)
	rack := o.newRack(`{}`)
	o.ensureAll([]client.Object{rack}, "get CustomResourceDefinition", "create Rack")
	o.ensureAll([]client.Object{rack})
}

func TestSetRestsOnDefaultsOfACRDThatItMayNotRead(t *testing.T) {
	for _, spec := range []string{
		`{"slots": [{"name": "a"}, {"name": "b", "weight": 2}]}`,
		`{"ports": [{"port": 80}]}`,
		`{"ports": [{"port": 80}, {"port": 53, "protocol": "UDP"}, {"port": 81}]}`,
	} {
		t.Run(spec, func(t *testing.T) {
			o := newOperator(t)
			rack := o.newRack(spec)
			o.set.Client = o.failing("get CustomResourceDefinition", apierrors.NewForbidden(schema.GroupResource{}, "", nil))
			for _, rows := range []int64{4, 5} {
				rack.Object["spec"].(map[string]any)["rows"] = rows
				o.ensureAny(rack)
				if result := o.ensureAll([]client.Object{rack}); !result.Converged || len(result.Changes) > 0 {
					t.Error(result)
				}
			}
			more := []any{map[string]any{"port": int64(80), "weight": int64(7)}, map[string]any{"port": int64(82)}}
			rack.Object["spec"].(map[string]any)["ports"] = more
			o.ensureAny(rack)
			ports := stored(o.cluster, rack).Object["spec"].(map[string]any)["ports"]
			if got := fmt.Sprint(ports); got != "[map[port:80 protocol:TCP weight:7] map[port:82 protocol:TCP weight:1]]" {
				t.Error(got)
			}
			o.ensureAll([]client.Object{rack})
		})
	}
}

func TestSetTakesTheNamespaceOffAClusterRole(t *testing.T) {
	o := newOperator(t)
	role := o.owned(&rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Namespace: o.namespace, Name: o.namespace}})
	o.expectOutcomes(o.ensureAny(role), controller.Created)
	if result := o.ensureAll([]client.Object{role}); !result.Converged || len(stored(o.cluster, role).GetOwnerReferences()) > 0 {
		t.Error(result, stored(o.cluster, role))
	}
	o.ensure(&rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Namespace: o.namespace, Name: o.namespace}}, nil, controller.Unchanged)
}

func fromJSON(format string, values ...any) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	return must(object, object.UnmarshalJSON(fmt.Appendf(nil, format, values...)))
}

func (o *operator) expectOutcomes(result controller.SetResult, want ...controller.Outcome) {
	o.Helper()
	var got []controller.Outcome
	for _, change := range result.Changes {
		got = append(got, change.Outcome)
	}
	if !slices.Equal(got, want) {
		o.Fatalf("got %v (%v), want %v", got, result, want)
	}
}
