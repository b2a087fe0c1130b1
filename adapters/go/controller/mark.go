package controller

import (
	"context"
	"fmt"
	"maps"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// OwnerAnnotation names the owner of an object that is outside the owner's namespace, where no owner
// reference can stand. Its value is "Kind.group/namespace/name". It has no uid, since the object
// outlives its owner, and a new owner of the same name should have it back.
const OwnerAnnotation = "specdrift/owner"

func markOf(object client.Object) string {
	if object == nil {
		return ""
	}
	return object.GetAnnotations()[OwnerAnnotation]
}

// markOutsiders gives each desired object outside the owner's namespace the mark that it should
// have. The detector then plans the mark as it does any annotation.
func (r *run) markOutsiders(ctx context.Context) error {
	for _, m := range r.members {
		// [Ensure] has no owner, so it leaves the mark as it is.
		if mark := markOf(m.live); r.owner == nil && mark != "" {
			m.setMark(mark)
		}
		if m.outsideOwner == nil {
			continue
		}
		own := r.owner.kind().GroupKind().String() + "/" + client.ObjectKeyFromObject(r.owner.desired).String()
		mark := markOf(m.live)
		if m.otherOwner = ""; mark != "" && mark != own {
			isGone, err := r.isGone(ctx, mark)
			if err != nil {
				return fmt.Errorf("the owner of %s: %w", m.label(), err)
			}
			if !isGone {
				m.otherOwner = mark
			}
		}
		// A mark that is only missing is no difference worth observing.
		if r.mayWrite(m) && !r.ObserveOnly {
			mark = own
		}
		m.setMark(mark)
	}
	return nil
}

func (m *member) setMark(mark string) {
	annotations := map[string]string{}
	maps.Copy(annotations, m.desired.GetAnnotations())
	if annotations[OwnerAnnotation] = mark; mark == "" {
		delete(annotations, OwnerAnnotation)
	}
	m.desired.SetAnnotations(annotations)
	m.digestedDesired = nil
}

// isGone tells whether the owner that a mark names has been deleted. One of another kind, or one that
// the operator may not read, is taken to exist.
func (r *run) isGone(ctx context.Context, mark string) (bool, error) {
	parts := strings.Split(mark, "/")
	if len(parts) != 3 || parts[0] != r.owner.kind().GroupKind().String() {
		return false, nil
	}
	other := &member{set: r.Set, desired: r.owner.blank()}
	other.desired.SetNamespace(parts[1])
	other.desired.SetName(parts[2])
	if _, err := other.readCached(ctx); err == nil {
		return false, nil
	}
	// The cache may hold only some namespaces.
	_, err := other.readFresh(ctx)
	if apierrors.IsForbidden(err) {
		return false, nil
	}
	return apierrors.IsNotFound(err), client.IgnoreNotFound(err)
}
