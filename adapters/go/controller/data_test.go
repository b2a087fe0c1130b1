package controller_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/specdrift/specdrift/adapters/go/controller"
)

func TestSetTakesNoEmptyListForAWishToDelete(t *testing.T) {
	o := newOperator(t)
	o.set.Owns = append(o.set.Owns, &corev1.Secret{})
	o.set.CreateOnly = map[string][]string{"Secret": {"data"}}
	o.ensureAny(o.mounting(), o.claim("1Gi"), o.secret(nil)[0])
	o.requests = nil
	for _, desired := range [][]client.Object{nil, {nil, (*corev1.Secret)(nil)}} {
		if result, err := o.set.Ensure(context.Background(), o.owner, desired...); !errors.Is(err, controller.ErrNoObjects) || result.Converged {
			t.Error(result, err)
		}
	}
	o.expectRequests()
	o.expectOutcomes(must(o.set.DeleteAll(context.Background(), o.owner)), controller.Deleted, controller.Withheld, controller.Withheld)
	consent := controller.Consent{DataLoss: []string{"Secret/main"}}
	o.expectOutcomes(must(o.set.With(consent).DeleteAll(context.Background(), o.owner)), controller.Withheld, controller.Deleted)
}

// installation is a Deployment and its claim, under one name.
func (c *cluster) installation(name string) []client.Object {
	deployment, claim := c.mounting(), c.claim("1Gi")
	deployment.Name, claim.Name = name, name
	podOf(deployment).Volumes[0].PersistentVolumeClaim.ClaimName = name
	return []client.Object{deployment, claim}
}

func TestSetKeepsTheOldInstallationInARename(t *testing.T) {
	o := newOperator(t)
	o.set.AllowDataLoss = true
	o.ensureAny(o.installation("main")...)
	result := o.ensureAll(o.installation("renamed"))
	o.expectOutcomes(result, controller.Withheld, controller.Withheld, controller.Withheld, controller.Withheld)
	if !strings.Contains(result.String(), "Consent.DataLoss lacks Deployment/renamed") {
		t.Error(result)
	}
	o.consent.DataLoss = []string{"Deployment/renamed"}
	o.expectOutcomes(o.ensureAny(o.installation("renamed")...), controller.Created, controller.Created, controller.Deleted, controller.Withheld)
}

func TestSetSendsAnImageWhileStorageIsWithheld(t *testing.T) {
	o := newOperator(t)
	o.ensureAny(o.installation("main")...)
	newer := o.deployment()
	podOf(newer).Containers[0].Image = "example.com/server:2"
	result := o.ensureAll([]client.Object{newer}, "try Deployment", "patch Deployment", "try Deployment")
	o.expectOutcomes(result, controller.Patched, controller.Withheld, controller.Withheld)
	pod := podOf(stored(o.cluster, newer))
	if pod.Containers[0].Image != "example.com/server:2" || len(pod.Volumes) != 1 || strings.Contains(result.Changes[0].Message, "volumes") {
		t.Error(result, pod)
	}
}

func (c *cluster) autoscaler() *autoscalingv2.HorizontalPodAutoscaler {
	fewest := int32(3)
	return &autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: c.meta(), Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
		ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: "main"},
		MinReplicas:    &fewest, MaxReplicas: 5,
	}}
}

func (c *cluster) replicated(count int32, names ...string) *appsv1.Deployment {
	deployment := c.deployment(names...)
	deployment.Spec.Replicas = &count
	return deployment
}

func TestSetLeavesTheReplicasToAStrangersAutoscaler(t *testing.T) {
	o := newOperator(t)
	o.set.Owns = append(o.set.Owns, &autoscalingv1.HorizontalPodAutoscaler{})
	o.ensureAny(o.replicated(1))
	o.createAs("kubectl-autoscale", o.autoscaler())
	scale := &autoscalingv1.Scale{Spec: autoscalingv1.ScaleSpec{Replicas: 3}}
	must(0, o.client.SubResource("scale").Update(context.Background(), o.deployment(),
		client.WithSubResourceBody(scale), client.FieldOwner("kube-controller-manager")))
	o.expectOutcomes(o.ensureAll([]client.Object{o.replicated(1)}), controller.NeedsAttention)
}

func (c *cluster) database(size string, whenGone appsv1.PersistentVolumeClaimRetentionPolicyType) *appsv1.StatefulSet {
	pods, template, count := c.deployment().Spec, c.claim(size), int32(2)
	template.ObjectMeta = metav1.ObjectMeta{Name: "data"}
	template.Spec.StorageClassName = &c.namespace
	return &appsv1.StatefulSet{ObjectMeta: c.meta(), Spec: appsv1.StatefulSetSpec{
		Selector: pods.Selector, Template: pods.Template, Replicas: &count, PodManagementPolicy: appsv1.ParallelPodManagement,
		VolumeClaimTemplates:                 []corev1.PersistentVolumeClaim{*template},
		PersistentVolumeClaimRetentionPolicy: &appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{WhenDeleted: whenGone, WhenScaled: whenGone},
	}}
}

func (c *cluster) claims() []corev1.PersistentVolumeClaim {
	list := &corev1.PersistentVolumeClaimList{}
	must(0, c.client.List(context.Background(), list, client.InNamespace(c.namespace)))
	return list.Items
}

// startDatabase waits until the StatefulSet's controller has made the claims.
func (o *operator) startDatabase(database *appsv1.StatefulSet) {
	o.set.Recreate = []string{"StatefulSet"}
	o.ensureAny(database)
	o.await("the claims", func() bool {
		return len(o.claims()) == 2 && stored(o.cluster, database).Status.Replicas == 2
	})
}

func (o *operator) expectNoDeletion(result controller.SetResult) {
	o.Helper()
	if slices.ContainsFunc(o.requests, func(request string) bool { return strings.HasPrefix(request, "delete") }) ||
		result.Ready.Reason != string(controller.Withheld) || *stored(o.cluster, o.database("1Gi", "")).Spec.Replicas != 2 {
		o.Fatal(o.requests, result)
	}
}

func TestSetKeepsClaimsThatStillBelongToAStatefulSet(t *testing.T) {
	o := newOperator(t)
	o.set.Owns, o.set.Recreate = nil, []string{"StatefulSet"}
	o.ensureAny(o.database("1Gi", "Retain"))
	// The policy was Delete until a moment ago, and no controller has taken the reference off yet.
	claim := o.claim("1Gi")
	claim.Name = "data-main-0"
	claim.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(
		stored(o.cluster, o.database("1Gi", "")), appsv1.SchemeGroupVersion.WithKind("StatefulSet"))}
	o.createAs("kube-controller-manager", claim)
	changed := o.database("1Gi", "Retain")
	changed.Spec.ServiceName = "other"
	o.expectNoDeletion(o.ensureAny(changed))

	o.set = &controller.Set{Client: o.set.Client, Recreate: o.set.Recreate}
	o.set.APIReader = interceptor.NewClient(o.client, interceptor.Funcs{
		List: func(context.Context, client.WithWatch, client.ObjectList, ...client.ListOption) error {
			return apierrors.NewForbidden(corev1.Resource("persistentvolumeclaims"), "", nil)
		},
	})
	if _, err := o.set.Ensure(context.Background(), o.owner, changed); !apierrors.IsForbidden(err) || slices.Contains(o.requests, "delete StatefulSet") {
		t.Error("with no right to see the claims:", err, o.requests)
	}
}

// startControllers runs some of the controller manager's controllers until the test ends.
func startControllers(t *testing.T) {
	newCluster(t)
	command := exec.Command("kube-controller-manager", "--kubeconfig="+os.Getenv("SPECDRIFT_TEST_KUBECONFIG"),
		"--secure-port=0", "--leader-elect=false",
		"--controllers=garbagecollector,statefulset,pvc-protection,horizontalpodautoscaling")
	log := must(os.Create(filepath.Join(t.TempDir(), "log")))
	command.Env, command.Stderr = []string{}, log
	must(0, command.Start())
	t.Cleanup(func() {
		if err := errors.Join(command.Process.Kill(), log.Close()); err != nil || t.Failed() {
			text := must(os.ReadFile(log.Name()))
			t.Logf("the controller manager (%v) ended with:\n%s", err, text[max(0, len(text)-2000):])
		}
		_ = command.Wait() // It reports the kill.
	})
}

func TestWithControllers(t *testing.T) {
	startControllers(t)
	for name, test := range map[string]func(*operator){
		"an orphan is not adopted again":              leavesAnOrphanAlone,
		"claims that would go need consent":           asksBeforeClaimsGo,
		"claims that stay grow with the template":     growsRetainedClaims,
		"a deleted autoscaler frees the replicas":     takesTheReplicasBack,
		"consent deletes the one claim that it names": deletesOnlyTheNamedClaim,
	} {
		t.Run(name, func(t *testing.T) { test(newOperator(t)) })
	}
}

func leavesAnOrphanAlone(o *operator) {
	desired := o.installation("main")
	o.ensureAny(desired...)
	must(0, o.client.Delete(context.Background(), o.owner.DeepCopyObject().(client.Object), client.PropagationPolicy(metav1.DeletePropagationOrphan)))
	o.await("the owner to go", func() bool {
		return apierrors.IsNotFound(o.client.Get(context.Background(), client.ObjectKeyFromObject(o.owner), &corev1.ServiceAccount{}))
	})
	// The operator's cache still has the owner, and later there is a new one of that name.
	o.expectOutcomes(o.ensureAll(desired), controller.NotOwned, controller.NotOwned)
	o.owner = &corev1.ServiceAccount{ObjectMeta: o.meta()}
	o.createAs("test", o.owner)
	o.expectOutcomes(o.ensureAll(desired), controller.NotOwned, controller.NotOwned)
}

func asksBeforeClaimsGo(o *operator) {
	o.set.Owns = append(o.set.Owns, &appsv1.StatefulSet{})
	o.startDatabase(o.database("1Gi", "Delete"))
	fewer, renamed := o.database("1Gi", "Delete"), o.database("1Gi", "Delete")
	*fewer.Spec.Replicas, renamed.Spec.VolumeClaimTemplates[0].Name = 1, "other"
	otherService := o.database("1Gi", "Delete")
	otherService.Spec.ServiceName = "other"

	otherService.Spec.Template.Spec.Containers[0].Image = "example.com/server:2"
	for _, desired := range []client.Object{fewer, renamed, otherService, o.config(nil)} {
		o.expectNoDeletion(o.ensureAny(desired))
	}
	if image := stored(o.cluster, fewer).Spec.Template.Spec.Containers[0].Image; image != "example.com/server:2" {
		o.Error("the image was held back:", image)
	}
	o.consent.DataLoss = []string{"StatefulSet/main"}
	o.ensureAny(fewer)
	o.await("the second claim to go", func() bool { return len(o.claims()) == 1 })
}

func growsRetainedClaims(o *operator) {
	expands := true
	o.createAs("test", &storagev1.StorageClass{ObjectMeta: metav1.ObjectMeta{Name: o.namespace}, Provisioner: "example.com/none", AllowVolumeExpansion: &expands})
	o.startDatabase(o.database("1Gi", "Retain"))
	before := o.claims()
	for _, claim := range before {
		must(0, o.client.Status().Patch(context.Background(), &claim, client.RawPatch("application/merge-patch+json", []byte(`{"status": {"phase": "Bound"}}`))))
	}
	if result := o.ensureAny(o.database("2Gi", "Retain")); !result.Converged || result.Changes[0].Outcome != controller.Recreated {
		o.Fatal(result)
	}
	after := o.claims()
	for i, claim := range before {
		if size := after[i].Spec.Resources.Requests.Storage().String(); size != "2Gi" || after[i].UID != claim.UID || after[i].DeletionTimestamp != nil {
			o.Error(after[i])
		}
	}
}

func takesTheReplicasBack(o *operator) {
	o.set.Owns = append(o.set.Owns, &autoscalingv2.HorizontalPodAutoscaler{})
	o.ensureAny(o.deployment(), o.autoscaler())
	o.await("the autoscaler to scale", func() bool { return *stored(o.cluster, o.deployment()).Spec.Replicas == 3 })
	o.ensureAll([]client.Object{o.deployment(), o.autoscaler()})
	result := o.ensureAny(o.replicated(2, "NEW"))
	if count := *stored(o.cluster, o.deployment()).Spec.Replicas; count != 2 || !result.Converged {
		o.Error(count, result)
	}
}

func deletesOnlyTheNamedClaim(o *operator) {
	older := o.installation("older")[1]
	o.ensureAny(append(o.installation("main"), older)...)
	o.consent = storageOff
	o.ensureAny(o.deployment())
	o.await("the claim to go", func() bool { return len(o.claims()) == 1 })
	if stored(o.cluster, older).GetDeletionTimestamp() != nil {
		o.Error("the other claim was deleted")
	}
}
