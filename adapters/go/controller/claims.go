package controller

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The detector needs a StatefulSet's claims to tell whether a step would take them along.

const claimKind = "PersistentVolumeClaim"

func (m *member) isStatefulSet() bool {
	return m.is("apps", "StatefulSet") && m.live != nil
}

// addClaims adds those that may be a StatefulSet's, by their names. The detector tells which are.
func (r *run) addClaims(claims []client.Object) error {
	for _, claim := range claims {
		mayBeOf := func(m *member) bool {
			return m.isStatefulSet() && r.mayWrite(m) && claim.GetNamespace() == m.desired.GetNamespace() &&
				strings.Contains(claim.GetName(), "-"+m.desired.GetName()+"-")
		}
		if slices.ContainsFunc(r.members, mayBeOf) {
			if err := r.add(claim, asClaim); err != nil {
				return err
			}
		}
	}
	return nil
}

// readClaims asks the server. A cache would wait for ever if the operator may not watch claims.
func (r *run) readClaims(ctx context.Context) error {
	if r.hasClaims = true; r.owner == nil {
		return nil // Ensure writes to no other object than the one that it is given.
	}
	var namespaces []string
	for _, m := range r.members {
		if namespace := m.desired.GetNamespace(); m.isStatefulSet() && !slices.Contains(namespaces, namespace) {
			namespaces = append(namespaces, namespace)
		}
	}
	for _, namespace := range namespaces {
		list := &unstructured.UnstructuredList{}
		list.SetAPIVersion("v1")
		list.SetKind(claimKind + "List")
		err := r.uncached().List(ctx, list, client.InNamespace(namespace))
		if apierrors.IsForbidden(err) {
			r.claimsError = err
		} else if err != nil {
			return fmt.Errorf("listing claims: %w", err)
		}
		for i := range list.Items {
			if err := r.addClaims([]client.Object{&list.Items[i]}); err != nil {
				return err
			}
		}
	}
	return nil
}
