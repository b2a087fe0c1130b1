package controller

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// readCRDs asks the server once which kinds have a CRD. [Ensure] remembers nothing, and so does
// without them.
func (r *run) readCRDs(ctx context.Context) error {
	var seen []schema.GroupVersionKind
	for _, m := range r.members {
		// The server accepts a CRD only for a group with a dot.
		if r.owner == nil || m.role != asDesired || !strings.Contains(m.kind().Group, ".") || slices.Contains(seen, m.kind()) {
			continue
		}
		seen = append(seen, m.kind())
		crd, isKnown := r.memory.lru().Get(m.kind())
		if !isKnown {
			var err error
			if crd, err = r.readCRD(ctx, m.kind()); err != nil {
				return fmt.Errorf("the CRD of %s: %w", m.label(), err)
			}
			r.memory.lru().Add(m.kind(), crd, forever)
		}
		if crd != nil {
			r.crds = append(r.crds, crd)
		}
	}
	return nil
}

// readCRD gives the kind's CRD as JSON, or nil if it has none that the operator may read.
func (r *run) readCRD(ctx context.Context, kind schema.GroupVersionKind) (any, error) {
	crd := &unstructured.Unstructured{}
	crd.SetAPIVersion("apiextensions.k8s.io/v1")
	crd.SetKind("CustomResourceDefinition")
	mapping, err := r.Client.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	if err == nil {
		err = r.uncached().Get(ctx, client.ObjectKey{Name: mapping.Resource.GroupResource().String()}, crd)
	}
	if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) || meta.IsNoMatchError(err) || runtime.IsNotRegisteredError(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	crd.SetManagedFields(nil)
	crd.SetAnnotations(nil) // kubectl keeps a second copy of the CRD there.
	return crd.MarshalJSON()
}
