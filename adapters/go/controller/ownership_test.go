package controller_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/specdrift/specdrift/adapters/go/controller"
)

func (c *cluster) config(data map[string]string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: c.meta(), Data: data}
}

func TestSetWritesNothingToOthersObjectsUntilItMayAdoptThem(t *testing.T) {
	o := newOperator(t)
	o.createAs("kubectl-create", o.secret(map[string]string{"tls.key": "theirs"})[0])
	o.createAs("helm", o.config(map[string]string{"chart": "theirs"}))
	o.createAs("helm", o.deployment("THEIRS"))
	desired := append(o.secret(map[string]string{"ca.crt": "ours"}), o.config(map[string]string{"mode": "ours"}), o.deployment("OURS"))
	o.set.AllowDataLoss, o.set.Strict = true, true
	result := o.ensureAll(desired)
	o.expectOutcomes(result, controller.NotOwned, controller.NotOwned, controller.NotOwned)
	if result.Converged || result.Ready.Reason != "NotOwned" {
		t.Error(result.Ready)
	}

	o.set, o.consent.Adoption = o.newSet(), []string{"Secret/main"}
	o.expectOutcomes(o.ensureAny(desired...), controller.Adopted, controller.Patched, controller.NotOwned, controller.NotOwned)
	o.consent.Adoption = []string{"ConfigMap/main", "Deployment/main"}
	o.ensureAny(desired...)
	o.consent.Adoption = nil
	result = o.ensureAll(desired)
	secret, config := stored(o.cluster, desired[0]).(*corev1.Secret), stored(o.cluster, o.config(nil))
	got := fmt.Sprintf("%s %s", secret.Data, config.Data)
	if got != "map[ca.crt:ours tls.key:theirs] map[chart:theirs mode:ours]" || !result.Converged || !metav1.IsControlledBy(config, o.owner) {
		t.Error(got, result)
	}
	o.expectEnv(controller.Result{Object: o.deployment()}, "OURS", "THEIRS")
}

func TestSetObservesAnAdoption(t *testing.T) {
	o := newOperator(t)
	o.createAs("old-operator", o.claim("1Gi"))
	o.set.ObserveOnly, o.consent.Adoption = true, []string{"PersistentVolumeClaim/main"}
	o.expectOutcomes(o.ensureAll([]client.Object{o.claim("1Gi")}), controller.Observed)
}

func TestSetKeepsTheOldWhileAStrangerHasTheNewName(t *testing.T) {
	o := newOperator(t)
	o.ensureAny(o.deployment())
	theirs, renamed := o.deployment(), o.deployment("OURS")
	theirs.Name, renamed.Name = "taken", "taken"
	o.createAs("helm", theirs)
	o.expectOutcomes(o.ensureAll([]client.Object{renamed}), controller.NotOwned, controller.Withheld)
}

// A Set asks this once of each kind whose group has a dot.
const readCRD = "get CustomResourceDefinition"

func (c *cluster) role(verb string) *rbacv1.ClusterRole {
	rule := rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"pods"}, Verbs: []string{verb}}
	return &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: c.namespace}, Rules: []rbacv1.PolicyRule{rule}}
}

func TestTwoOwnersDoNotOverwriteAnObjectOutsideTheirNamespaces(t *testing.T) {
	third := newCluster(t)
	for _, build := range []func(string) client.Object{
		func(value string) client.Object { return third.role(value) },
		func(value string) client.Object { return third.config(map[string]string{"verb": value}) },
	} {
		first, second := newOperator(t), newOperator(t)
		first.expectOutcomes(first.ensureAny(build("get")), controller.Created)
		second.consent.Adoption = []string{"ClusterRole/" + third.namespace, "ConfigMap/main"}
		second.set.Strict = true
		result := second.ensureAny(build("list"))
		second.expectOutcomes(result, controller.NotOwned)
		if result.Converged || !strings.Contains(result.String(), "ServiceAccount/"+first.namespace+"/main") {
			t.Error(result)
		}
		// They may share it as long as they agree.
		for _, o := range []*operator{first, second} {
			if result := o.ensureAll([]client.Object{build("get")}); !result.Converged {
				t.Error(result)
			}
		}
		must(0, first.client.Delete(context.Background(), first.owner))
		second.consent.Adoption = nil
		second.expectOutcomes(second.ensureAny(build("list")), controller.Patched)
		first.expectOutcomes(first.ensureAll([]client.Object{build("get")}), controller.NotOwned)
	}
}

func TestSetMarksWhatAnEarlierReleaseMadeOutsideTheNamespace(t *testing.T) {
	o, other := newOperator(t), newOperator(t)
	o.createAs("specdrift", o.role("get"))
	desired := []client.Object{o.role("get")}
	o.set.ObserveOnly = true
	o.expectOutcomes(o.ensureAll(desired, readCRD))
	o.set = o.newSet()
	if result := o.ensureAll(desired, readCRD, "try ClusterRole", "patch ClusterRole"); !result.Converged {
		t.Error(result)
	}
	o.ensureAll(desired)
	other.expectOutcomes(other.ensureAll([]client.Object{o.role("list")}, readCRD), controller.NotOwned)
}

func TestSetLeavesAStrangersClusterRoleAlone(t *testing.T) {
	o := newOperator(t)
	role := o.role
	o.createAs("old-operator", role("get"))
	o.expectOutcomes(o.ensureAll([]client.Object{role("get")}, readCRD))
	o.expectOutcomes(o.ensureAny(role("list")), controller.NotOwned)
	// An owned object shows that this manager is an earlier release of the operator.
	o.createAs("old-operator", o.owned(o.deployment()))
	o.expectOutcomes(o.ensureAny(role("list"), o.deployment()), controller.Patched)
}

func TestSetDoesNotTakeAPersonForTheOperator(t *testing.T) {
	o := newOperator(t)
	o.ensureAny(o.deployment())
	edited := stored(o.cluster, o.deployment())
	podOf(edited).Containers[0].Env = podOf(o.deployment("DEBUG")).Containers[0].Env
	o.updateAs("kubectl-edit", edited)
	o.createAs("kubectl-edit", o.owned(o.config(nil)))
	o.ensureAll([]client.Object{o.deployment(), o.config(nil)})
}

func TestSetWritesUnderTheOperatorsFieldManager(t *testing.T) {
	o := newOperator(t)
	o.createAs("old-operator", o.owned(o.deployment("OLD", "OLDER")))
	o.set.FieldManager = "shelf-operator"
	o.ensureAny(o.deployment("OLD", "NEW"), o.service("main"))
	for _, object := range []client.Object{o.deployment(), o.service("main")} {
		var names []string
		for _, entry := range stored(o.cluster, object).GetManagedFields() {
			names = append(names, entry.Manager)
		}
		if !slices.Contains(names, "shelf-operator") || slices.Contains(names, "specdrift") {
			t.Error(names)
		}
	}
	o.expectEnv(o.ensureAny(o.deployment(), o.service("main")).Changes[0])
}

func TestSetAdoptsNothingForAnOwnerThatIsGone(t *testing.T) {
	o := newOperator(t)
	o.createAs("test", o.claim("1Gi"))
	must(0, o.client.Delete(context.Background(), o.owner))
	adopting := o.set.With(controller.Consent{Adoption: []string{"PersistentVolumeClaim/main"}})
	if _, err := adopting.Ensure(context.Background(), o.owner, o.claim("1Gi")); err == nil {
		t.Error("it gives no error")
	}
	o.expectRequests()
}

func (o *operator) expectKeys(want string) {
	o.Helper()
	if got := fmt.Sprintf("%s", stored(o.cluster, &corev1.Secret{ObjectMeta: o.meta()}).Data); got != want {
		o.Errorf("the Secret has %s, want %s", got, want)
	}
}

func TestSetTakesNoPlainReferenceForControl(t *testing.T) {
	o := newOperator(t)
	theirs, ours := o.secret(map[string]string{"tls.key": "theirs"})[0], o.secret(map[string]string{"ca.crt": "ours"})
	must(0, controllerutil.SetOwnerReference(o.owner, theirs, o.client.Scheme()))
	o.createAs("issuer", theirs)
	o.expectOutcomes(o.ensureAll(ours), controller.NotOwned)

	o.consent.Adoption = []string{"Secret/main"}
	o.expectOutcomes(o.ensureAny(ours...), controller.Adopted, controller.Patched)
	o.expectKeys("map[ca.crt:ours tls.key:theirs]")
	if live := stored(o.cluster, theirs); len(live.GetOwnerReferences()) != 1 || !metav1.IsControlledBy(live, o.owner) {
		t.Error(live.GetOwnerReferences())
	}
}

func TestSetKeepsWhatAPersonRestoredWithItsReference(t *testing.T) {
	for _, tool := range []string{"kubectl-create", "rancher"} {
		o := newOperator(t)
		o.createAs(tool, o.owned(o.secret(map[string]string{"tls.key": "theirs"})[0]))
		o.ensureAny(o.secret(map[string]string{"ca.crt": "ours"})...)
		o.expectKeys("map[ca.crt:ours tls.key:theirs]")
	}
}

func TestSetDeletesOthersKeysOnlyWithConsent(t *testing.T) {
	o := newOperator(t)
	o.set.Owns = []client.Object{&corev1.Secret{}, &corev1.ConfigMap{}}
	o.createAs("kubectl-create", o.secret(map[string]string{"tls.key": "theirs"})[0])
	o.createAs("helm", o.config(map[string]string{"chart": "theirs"}))
	o.consent.Adoption = []string{"Secret/main", "ConfigMap/main"}
	o.ensureAny(append(o.secret(nil), o.config(nil), o.service("main"))...)
	rest := []client.Object{o.service("main")}
	o.expectOutcomes(o.ensureAll(rest), controller.Withheld, controller.Withheld)
	o.consent.DataLoss = o.consent.Adoption
	o.expectOutcomes(o.ensureAny(rest...), controller.Deleted, controller.Deleted)

	// Neither an earlier release's keys nor a person's label hold a leftover back.
	o.consent = controller.Consent{}
	old := o.owned(o.config(map[string]string{"mode": "old"}))
	o.createAs("old-operator", old)
	old.SetLabels(map[string]string{"seen": "yes"})
	o.updateAs("kubectl-label", old)
	o.expectOutcomes(o.ensureAny(rest...), controller.Deleted)
}

func TestSetLeavesARivalsObjectInAnotherNamespace(t *testing.T) {
	o, rival := newOperator(t), newOperator(t)
	rival.ensureAny(rival.secret(map[string]string{"tls.key": "theirs"})...)
	_, err := o.set.Ensure(context.Background(), o.owner, rival.secret(map[string]string{"ca.crt": "ours"})...)
	if !errors.As(err, new(*controllerutil.AlreadyOwnedError)) {
		t.Error("got", err)
	}
	rival.expectKeys("map[tls.key:theirs]")
}
