package controller

import (
	"context"
	"crypto/sha256"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	maxRemembered = 16384
	forever       = 100 * 365 * 24 * time.Hour
)

// memory holds what a Set has asked the server, so that it asks nothing at rest. It has a CRD for
// each custom kind, and an admission for each object's uid. The least recently used goes first.
type memory struct {
	once    sync.Once
	entries *cache.LRUExpireCache
}

func (m *memory) lru() *cache.LRUExpireCache {
	m.once.Do(func() { m.entries = cache.NewLRUExpireCache(maxRemembered) })
	return m.entries
}

// An admission lists the paths that one patch does not change. The patch stands for both the
// desired state and the object's version, which its guards name. For an object that would have to
// be recreated, its findings take the place of the patch.
type admission struct {
	patch [sha256.Size]byte
	paths []string
}

func (m *memory) admitted(live client.Object, patch []byte) (paths []string, isKnown bool) {
	entry, _ := m.lru().Get(live.GetUID())
	if last, ok := entry.(admission); ok && last.patch == sha256.Sum256(patch) {
		return last.paths, true
	}
	return nil, false
}

func (m *memory) rememberAdmitted(live client.Object, patch []byte, paths []string) {
	m.lru().Add(live.GetUID(), admission{sha256.Sum256(patch), paths}, forever)
}

func (r *run) readCRDs(ctx context.Context) error {
	var seen []string
	for _, m := range r.members {
		if m.isLeftover || isBuiltIn(m.desired) || slices.Contains(seen, m.kind().String()) {
			continue
		}
		seen = append(seen, m.kind().String())
		crd, isKnown := r.memory.lru().Get(m.kind())
		if !isKnown {
			var err error
			if crd, err = m.readCRD(ctx); err != nil {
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

// The group of a custom kind always has a dot.
func isBuiltIn(object client.Object) bool {
	return !strings.Contains(object.GetObjectKind().GroupVersionKind().Group, ".") ||
		strings.HasPrefix(reflect.TypeOf(object).Elem().PkgPath(), "k8s.io/api/")
}

// readCRD gives the kind's CRD as JSON, or nil if it has none that the operator may read.
func (t *task) readCRD(ctx context.Context) (any, error) {
	crd := &unstructured.Unstructured{}
	crd.SetAPIVersion("apiextensions.k8s.io/v1")
	crd.SetKind("CustomResourceDefinition")
	var source client.Reader = t.client
	if t.APIReader != nil {
		source = t.APIReader
	}
	mapping, err := t.client.RESTMapper().RESTMapping(t.kind().GroupKind(), t.kind().Version)
	if err == nil {
		err = source.Get(ctx, client.ObjectKey{Name: mapping.Resource.GroupResource().String()}, crd)
	}
	if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) || meta.IsNoMatchError(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	crd.SetManagedFields(nil)
	crd.SetAnnotations(nil) // kubectl keeps a second copy of the CRD there.
	return crd.MarshalJSON()
}
