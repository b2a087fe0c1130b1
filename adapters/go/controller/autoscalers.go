package controller

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var autoscalerKind = schema.GroupKind{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}

func isAutoscalersWrite(entry metav1.ManagedFieldsEntry) bool {
	return entry.Subresource == "scale" && (entry.Manager == "kube-controller-manager" || entry.Manager == "k3s")
}

// withoutDeletedAutoscaler leaves out the entry that an autoscaler has in the managedFields of its
// target, if the autoscaler is known to be gone. The entry outlives it, and the detector would go on
// leaving the replicas to it.
func (r *run) withoutDeletedAutoscaler(live client.Object) client.Object {
	if r.autoscalers == nil || !slices.ContainsFunc(live.GetManagedFields(), isAutoscalersWrite) || r.isAutoscaled(live) {
		return live
	}
	live = live.DeepCopyObject().(client.Object)
	live.SetManagedFields(slices.DeleteFunc(live.GetManagedFields(), isAutoscalersWrite))
	return live
}

func (r *run) isAutoscaled(workload client.Object) bool {
	// A namespaced owner has listed no other namespace.
	if home := r.owner.desired.GetNamespace(); home != "" && workload.GetNamespace() != home {
		return true
	}
	all := slices.Clone(r.autoscalers)
	for _, m := range r.members {
		if m.kind().GroupKind() == autoscalerKind && m.live != nil {
			all = append(all, m.live)
		}
	}
	return slices.ContainsFunc(all, func(autoscaler client.Object) bool {
		return autoscaler.GetNamespace() == workload.GetNamespace() &&
			fieldOf(autoscaler, "spec", "scaleTargetRef", "name") == workload.GetName() &&
			fieldOf(autoscaler, "spec", "scaleTargetRef", "kind") == workload.GetObjectKind().GroupVersionKind().Kind
	})
}
