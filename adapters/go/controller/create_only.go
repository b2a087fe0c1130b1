package controller

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	specdrift "github.com/specdrift/specdrift/adapters/go"
)

// A key of a Secret or a ConfigMap may hold dots, so all the rest of such a path is the key.
var dataPath = regexp.MustCompile(`^(data|stringData|binaryData)(?:\.([-._\w]+)|\["?([-._\w]+)"?\]|\[\*\])?$`)

func (r *run) addCreateOnly(entry string, paths []string) error {
	kind, name, err := r.readEntry(entry)
	if err != nil {
		return err
	}
	if len(paths) == 0 {
		return errors.New("it lists no path")
	}
	for _, given := range paths {
		path, isPossible := given, true
		if kind.name == "Secret" || kind.name == "ConfigMap" {
			path, isPossible = asStored(given, kind.name)
		}
		if !isPossible || !slices.ContainsFunc(kind.examples, func(o client.Object) bool { return canHavePath(o, path) }) {
			return fmt.Errorf("a %s has no field %q: give the whole path, as in data.password", kind.name, given)
		}
		r.createOnly = append(r.createOnly, specdrift.Place{Kind: kind.name, Name: name, Path: path})
		// A fake client stores stringData as it is.
		if key, isData := strings.CutPrefix(path, "data"); isData && kind.name == "Secret" {
			r.createOnly = append(r.createOnly, specdrift.Place{Kind: kind.name, Name: name, Path: "stringData" + key})
		}
	}
	return nil
}

// asStored gives a path into a Secret or a ConfigMap as a report writes it.
func asStored(path, kind string) (stored string, isPossible bool) {
	parts := dataPath.FindStringSubmatch(path)
	if parts == nil {
		// No key has other characters than those of dataPath, so "data.*" is no pattern for keys.
		return path, !strings.HasPrefix(path, "data") && !strings.Contains(path, "Data.")
	}
	field, key := parts[1], parts[2]+parts[3]
	if kind == "Secret" && field == "stringData" {
		field = "data"
	}
	if key == "" {
		return field, true
	}
	return field + "[" + strconv.Quote(key) + "]", true
}

func (r *run) createOnlyPaths(m *member) (paths []string) {
	for _, place := range r.createOnly {
		if place.Kind == m.kind().Kind && (place.Name == "" || place.Name == m.desired.GetName()) {
			paths = append(paths, place.Path)
		}
	}
	return paths
}

// Generated gives the value that a key of the owner's Secret got at creation, or else candidate.
// Build the Secret and whatever quotes it, such as a connection string, from the answer. The key
// must be in CreateOnly. It is an error if the Secret exists and is not the owner's.
func (s *Set) Generated(ctx context.Context, owner client.Object, secret, key, candidate string) (string, error) {
	return s.With(Consent{}).Generated(ctx, owner, secret, key, candidate)
}

// Generated is [Set.Generated], and also reads a Secret that the consent lets the owner adopt. An
// owner with no namespace gives the Secret as "namespace/name".
func (c Call) Generated(ctx context.Context, owner client.Object, secret, key, candidate string) (string, error) {
	identity := metav1.ObjectMeta{Namespace: owner.GetNamespace(), Name: secret}
	if namespace, name, found := strings.Cut(secret, "/"); found {
		identity = metav1.ObjectMeta{Namespace: namespace, Name: name}
	}
	r, err := c.newRun(owner, []client.Object{&corev1.Secret{ObjectMeta: identity}})
	if err != nil {
		return "", err
	}
	m := r.members[0]
	path, _ := asStored("data."+key, "Secret")
	if kept := r.createOnlyPaths(m); !slices.Contains(kept, path) && !slices.Contains(kept, "data") {
		return "", reconcile.TerminalError(fmt.Errorf("%s: CreateOnly lacks data.%s", m.label(), key))
	}
	// The cache may not yet have a key that the last call wrote.
	for _, read := range []reader{m.readCached, m.readFresh} {
		if err := m.load(ctx, read); err != nil {
			return "", err
		}
		if !r.mayWrite(m) {
			return "", fmt.Errorf("%s: %w", m.label(), ErrNotOwned)
		}
		if value, isThere := secretData(m.live)[key]; isThere {
			return string(value), nil
		}
	}
	return candidate, nil
}
