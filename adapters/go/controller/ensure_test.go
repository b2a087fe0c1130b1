package controller_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/specdrift/specdrift/adapters/go/controller"
)

func TestZeroValuesAndDefaultsAreNotDrift(t *testing.T) {
	c := newCluster(t)
	workload := c.deployment("A").Spec
	job := *workload.Template.DeepCopy()
	job.Labels, job.Spec.RestartPolicy = nil, corev1.RestartPolicyNever
	for _, desired := range []client.Object{
		c.deployment("A"),
		c.claim("1Gi"),
		&appsv1.DaemonSet{ObjectMeta: c.meta(), Spec: appsv1.DaemonSetSpec{Selector: workload.Selector, Template: workload.Template}},
		&appsv1.StatefulSet{ObjectMeta: c.meta(), Spec: appsv1.StatefulSetSpec{Selector: workload.Selector, Template: workload.Template,
			VolumeClaimTemplates: []corev1.PersistentVolumeClaim{*c.claim("1Gi")}}},
		&batchv1.Job{ObjectMeta: c.meta(), Spec: batchv1.JobSpec{Template: job}},
		&batchv1.CronJob{ObjectMeta: c.meta(), Spec: batchv1.CronJobSpec{Schedule: "@daily",
			JobTemplate: batchv1.JobTemplateSpec{Spec: batchv1.JobSpec{Template: job}}}},
		&corev1.Service{ObjectMeta: c.meta(), Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 80}}}},
		&corev1.Secret{ObjectMeta: c.meta(), StringData: map[string]string{"a": "b"}},
		&corev1.ServiceAccount{ObjectMeta: c.meta()},
		&networkingv1.NetworkPolicy{ObjectMeta: c.meta()},
		&rbacv1.RoleBinding{ObjectMeta: c.meta(), RoleRef: rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: "reader"},
			Subjects: []rbacv1.Subject{{Kind: "ServiceAccount", Name: "main"}}},
	} {
		t.Run(reflect.TypeOf(desired).Elem().Name(), func(t *testing.T) {
			c := &cluster{t, c.client, c.namespace}
			before := desired.DeepCopyObject()
			c.ensure(desired, nil, controller.Created)
			c.ensure(desired, nil, controller.Unchanged)
			if !reflect.DeepEqual(before, desired) {
				t.Error("the desired object was changed")
			}
		})
	}
}

func TestRemovesWhatTheOperatorWroteAndKeepsTheRest(t *testing.T) {
	for _, creator := range []string{"specdrift", "manager", "old-operator"} {
		t.Run(creator, func(t *testing.T) {
			c := newCluster(t)
			live := c.deployment("KEPT", "OLD", "OLDER")
			c.createAs(creator, live)
			podOf(live).Containers[0].Env = podOf(c.deployment("KEPT", "OLD", "OLDER", "FOREIGN")).Containers[0].Env
			c.updateAs("stranger", live)
			options := &controller.Options{Manager: creator}
			c.ensure(c.deployment("KEPT", "NEW", "OLD"), options, controller.Patched)
			c.expectEnv(c.ensure(c.deployment("KEPT"), options, controller.Patched), "KEPT", "FOREIGN")
			c.expectEnv(c.ensure(c.deployment("KEPT"), &controller.Options{Manager: creator, Strict: true}, controller.Patched), "KEPT")
		})
	}
}

func TestTellsCreatorFromStrangerWithoutOwnerOrSelector(t *testing.T) {
	for _, creator := range []string{"specdrift", "old-operator"} {
		t.Run(creator, func(t *testing.T) {
			c := newCluster(t)
			live := &corev1.ConfigMap{ObjectMeta: c.meta(), Data: map[string]string{"old": "1"}}
			c.createAs(creator, live)
			live.Data["foreign"] = "1"
			c.updateAs("stranger", live)
			result := c.ensure(&corev1.ConfigMap{ObjectMeta: c.meta()}, &controller.Options{Manager: creator}, controller.Patched)
			if data := result.Object.(*corev1.ConfigMap).Data; len(data) != 1 || data["foreign"] != "1" {
				t.Error("the data is", data)
			}
		})
	}
}

func TestMessageHidesSecrets(t *testing.T) {
	c := newCluster(t)
	c.ensure(c.deployment("DB_PASSWORD"), nil, controller.Created)
	desired := c.deployment("DB_PASSWORD")
	podOf(desired).Containers[0].Env[0].Value = "sesame-2"
	shown := fmt.Sprintf("%+v", c.ensure(desired, nil, controller.Patched))
	if !strings.Contains(shown, "env[DB_PASSWORD]") || strings.Contains(shown, "sesame") {
		t.Error(shown)
	}
}

func TestSeesPastAStaleCache(t *testing.T) {
	c := newCluster(t)
	old := c.ensure(c.deployment("A"), nil, controller.Created).Object.(*appsv1.Deployment)
	c.ensure(c.deployment("B"), nil, controller.Patched)
	behind := c.withCache(func(object client.Object) error {
		old.DeepCopyInto(object.(*appsv1.Deployment))
		return nil
	})
	empty := c.withCache(func(client.Object) error {
		return apierrors.NewNotFound(appsv1.Resource("deployments"), "main")
	})
	c.expectEnv(c.ensureThrough(behind, c.deployment("C"), nil, controller.Patched), "C")
	c.expectEnv(c.ensureThrough(empty, c.deployment("D"), nil, controller.Patched), "D")
	if err := c.client.Delete(context.Background(), old); err != nil {
		t.Fatal(err)
	}
	c.ensureThrough(behind, c.deployment("E"), nil, controller.Created)
}

func TestGivesUpOnAnObjectThatKeepsChanging(t *testing.T) {
	c := newCluster(t)
	live := c.ensure(c.deployment(), nil, controller.Created).Object.(*appsv1.Deployment)
	patches := 0
	racing := c.beforePatches(func() {
		patches++
		live.Spec.MinReadySeconds++
		c.updateAs("stranger", live)
	})
	_, err := controller.Ensure(context.Background(), racing, c.deployment("A"), nil)
	if patches != 5 || !strings.Contains(fmt.Sprint(err), "kept changing") {
		t.Errorf("%d patches, then %v", patches, err)
	}
}

func TestDoesNotRetryAnInvalidObject(t *testing.T) {
	c := newCluster(t)
	c.ensure(c.deployment(), nil, controller.Created)
	patches := 0
	_, err := controller.Ensure(context.Background(), c.beforePatches(func() { patches++ }), c.deployment("A=B"), nil)
	if patches != 1 || !apierrors.IsInvalid(err) {
		t.Errorf("%d patches, then %v", patches, err)
	}
}

func TestStrippedManagedFieldsNeedAChoice(t *testing.T) {
	c := newCluster(t)
	stripping := c.withCache(func(object client.Object) error {
		object.SetManagedFields(nil)
		return nil
	})
	c.createAs("specdrift", c.deployment("A"))
	c.ensureThrough(stripping, c.deployment("A", "B", "C"), nil, controller.Patched)
	c.ensureThrough(stripping, c.deployment("A", "B", "C"), nil, controller.Unchanged)

	_, err := controller.Ensure(context.Background(), stripping, c.deployment("B", "C"), nil)
	if !errors.Is(err, controller.ErrNoManagedFields) || !errors.Is(err, reconcile.TerminalError(nil)) {
		t.Error("by default:", err)
	}
	withReader, strict := &controller.Options{APIReader: c.client}, &controller.Options{Strict: true}
	c.expectEnv(c.ensureThrough(stripping, c.deployment("B", "C"), withReader, controller.Patched), "B", "C")
	c.expectEnv(c.ensureThrough(stripping, c.deployment("C"), strict, controller.Patched), "C")
}

func TestWithholdsAPatchThatUnhooksAClaim(t *testing.T) {
	c := newCluster(t)
	stored := c.mounting()
	c.ensure(stored, nil, controller.Created)
	if result := c.ensure(c.deployment(), nil, controller.Withheld); result.EventType() != "Warning" {
		t.Error("it is no warning")
	}
	c.ensure(stored, nil, controller.Unchanged)
	newer := c.deployment()
	podOf(newer).Containers[0].Image = "example.com/server:2"
	if pod := podOf(c.ensure(newer, nil, controller.Withheld).Object); pod.Containers[0].Image != "example.com/server:2" || len(pod.Volumes) != 1 {
		t.Error("the image alone should have changed:", pod)
	}
	c.ensure(c.deployment(), &controller.Options{AllowDataLoss: true}, controller.Patched)
}

func TestSaysWhatNoPatchCanCorrect(t *testing.T) {
	c := newCluster(t)
	c.ensure(c.deployment(), nil, controller.Created)
	renamed := c.deployment("A")
	renamed.Spec.Selector.MatchLabels["app"], renamed.Spec.Template.Labels["app"] = "other", "other"
	c.expectEnv(c.ensure(renamed, nil, controller.NeedsRecreating), "A")
	c.ensureThrough(c.beforePatches(func() { t.Error("it patched again") }), renamed, nil, controller.NeedsRecreating)

	claim := c.ensure(c.claim("2Gi"), nil, controller.Created).Object
	c.ensure(c.claim("1Gi"), nil, controller.NeedsAttention)
	// The claim's finalizer stays, as no controller runs.
	if err := c.client.Delete(context.Background(), claim); err != nil {
		t.Fatal(err)
	}
	c.ensure(c.claim("1Gi"), nil, controller.Terminating)
}

func TestDoesNotPatchAFieldThatTheServerDrops(t *testing.T) {
	c := newCluster(t)
	desired := &unstructured.Unstructured{Object: must(runtime.DefaultUnstructuredConverter.ToUnstructured(c.deployment()))}
	desired.SetGroupVersionKind(appsv1.SchemeGroupVersion.WithKind("Deployment"))
	desired.Object["spec"].(map[string]any)["fromTheFuture"] = "yes"
	c.ensure(desired, nil, controller.Created)
	c.ensureThrough(c.beforePatches(func() { t.Error("it patched in vain") }), desired, nil, controller.Unchanged)
}

func TestAdoptsAnOrphanWithConsentButNotARivalsObject(t *testing.T) {
	c := newCluster(t)
	controls := true
	ownedBy := func(uid types.UID, names ...string) client.Object {
		desired := c.deployment(names...)
		desired.OwnerReferences = []metav1.OwnerReference{
			{APIVersion: "example.com/v1", Kind: "Shelf", Name: string(uid), UID: uid, Controller: &controls},
		}
		return desired
	}
	c.createAs("old-operator", c.deployment("OLD"))
	c.expectEnv(c.ensure(ownedBy("ours", "NEW"), nil, controller.NotOwned), "OLD")
	consent := controller.Consent{Adoption: []string{"Deployment/main"}}
	result := must(controller.EnsureWith(context.Background(), c.client, consent, ownedBy("ours", "OLD"), nil))
	if result.Outcome != controller.Adopted || metav1.GetControllerOf(result.Object) == nil {
		t.Error("it was not adopted:", result)
	}
	c.ensure(ownedBy("ours"), nil, controller.Unchanged)
	c.expectEnv(c.ensure(ownedBy("ours"), &controller.Options{Manager: "old-operator"}, controller.Patched))

	_, err := controller.EnsureWith(context.Background(), c.client, consent, ownedBy("theirs"), nil)
	if !errors.As(err, new(*controllerutil.AlreadyOwnedError)) {
		t.Error("got", err)
	}
}

func TestKeepsAStrangersAdditionToAnOwnedObject(t *testing.T) {
	c := newCluster(t)
	desired := &corev1.ConfigMap{ObjectMeta: c.meta()}
	desired.OwnerReferences = []metav1.OwnerReference{{APIVersion: "example.com/v1", Kind: "Shelf", Name: "main", UID: "ours"}}
	live := c.ensure(desired, nil, controller.Created).Object.(*corev1.ConfigMap)
	live.Data = map[string]string{"ca.crt": "injected"}
	c.updateAs("stranger", live)
	c.ensure(desired, nil, controller.Unchanged)
}

func TestLeavesAStrangersObjectAloneWhereThereIsNoOwner(t *testing.T) {
	c := newCluster(t)
	theirs := &corev1.Secret{ObjectMeta: c.meta(), StringData: map[string]string{"tls.key": "theirs"}}
	c.createAs("kubectl-create", theirs)
	c.ensure(&corev1.Secret{ObjectMeta: c.meta(), StringData: map[string]string{"ca.crt": "ours"}}, nil, controller.NotOwned)
	if stored(c, theirs).ResourceVersion != theirs.ResourceVersion {
		t.Error("it was written")
	}
}

func TestPatchesALoneService(t *testing.T) {
	c := newCluster(t)
	c.ensure(c.service("main"), nil, controller.Created)
	c.ensure(c.service("other"), nil, controller.Patched)
}
