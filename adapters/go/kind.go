package specdrift

import (
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"
)

// A kindFinder names an object that does not name itself, given its Go type.
type kindFinder func(reflect.Type) (apiVersion, kind string, err error)

var apiPackageRoots = []string{"k8s.io/api", "k8s.io/apiextensions-apiserver/pkg/apis"}

// irregularGroups holds the API groups that are not their package's name followed by ".k8s.io".
var irregularGroups = map[string]string{
	"core":              "",
	"apps":              "apps",
	"autoscaling":       "autoscaling",
	"batch":             "batch",
	"extensions":        "extensions",
	"policy":            "policy",
	"apiserverinternal": "internal.apiserver.k8s.io",
	"flowcontrol":       "flowcontrol.apiserver.k8s.io",
	"rbac":              "rbac.authorization.k8s.io",
}

// standardKind names the types of Kubernetes itself, and gives "" for any other.
func standardKind(t reflect.Type) (apiVersion, kind string, err error) {
	folder, version := path.Dir(t.PkgPath()), path.Base(t.PkgPath())
	if !slices.Contains(apiPackageRoots, path.Dir(folder)) {
		return "", "", nil
	}
	group, irregular := irregularGroups[path.Base(folder)]
	if !irregular {
		group = path.Base(folder) + ".k8s.io"
	}
	return path.Join(group, version), t.Name(), nil
}

func requiredKind(t reflect.Type) (apiVersion, kind string, err error) {
	if apiVersion, kind, _ = standardKind(t); kind == "" {
		err = fmt.Errorf("this %v has no kind and apiVersion: set them", t)
	}
	return apiVersion, kind, err
}

// customKind is the resource that a spec or a CRD describes.
type customKind struct {
	Group    string
	Kind     string
	Versions []string
}

// find takes the version from the type's package, which by custom is named after it.
func (c customKind) find(t reflect.Type) (apiVersion, kind string, err error) {
	if apiVersion, kind, _ = standardKind(t); kind != "" {
		return apiVersion, kind, nil
	}
	version := path.Base(t.PkgPath())
	if len(c.Versions) == 1 {
		version = c.Versions[0]
	}
	if !slices.Contains(c.Versions, version) {
		return "", "", fmt.Errorf("this %v has no apiVersion, and may be any of %s: set it",
			t, strings.Join(c.Versions, ", "))
	}
	return path.Join(c.Group, version), c.Kind, nil
}
