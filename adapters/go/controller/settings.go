package controller

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var objectName = regexp.MustCompile(`^[^/*?\s]+$`)

// readSettings refuses an entry that can match nothing. Its author would rely on it in vain.
func (r *run) readSettings() error {
	for entry, paths := range r.CreateOnly {
		if err := r.addCreateOnly(entry, paths); err != nil {
			return fmt.Errorf("CreateOnly[%q]: %w", entry, err)
		}
	}
	for _, entry := range r.Recreate {
		if err := r.checkRecreate(entry); err != nil {
			return fmt.Errorf("Recreate has %q: %w", entry, err)
		}
	}
	for _, entry := range slices.Concat(r.consent.DataLoss, r.consent.Adoption) {
		_, name, err := r.readEntry(entry)
		if err == nil && name == "" {
			err = errors.New("write it as Kind/name")
		}
		if err != nil {
			return fmt.Errorf("the consent for %q: %w", entry, err)
		}
	}
	return nil
}

func (r *run) checkRecreate(entry string) error {
	kind, name, err := r.readEntry(entry)
	switch {
	case err != nil:
		return err
	case name != "":
		return errors.New("give a kind, with no name")
	case kind.name == claimKind:
		return errors.New("a claim is never recreated")
	}
	return nil
}

// A knownKind is a kind's name as Kubernetes spells it, with an example for each group and version
// that has such a kind.
type knownKind struct {
	name     string
	examples []client.Object
}

// readEntry reads "Kind" or "Kind/name".
func (r *run) readEntry(entry string) (kind knownKind, name string, err error) {
	given, name, hasName := strings.Cut(entry, "/")
	if kind = r.findKind(given); kind.name == "" {
		return kind, "", fmt.Errorf("there is no kind %q in the client's scheme, in Owns or among the desired objects", given)
	}
	if hasName && !canBeNamed(kind.name, name) {
		return kind, "", fmt.Errorf("no object can have the name %q", name)
	}
	return kind, name, nil
}

// Most kinds have lower-case names, but some, such as those of RBAC, take nearly any.
func canBeNamed(kind, name string) bool {
	if slices.Contains([]string{"Secret", "ConfigMap", claimKind, "Service", "Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob"}, kind) {
		return len(validation.IsDNS1123Subdomain(name)) == 0
	}
	return objectName.MatchString(name)
}

// findKind looks in the scheme first, since a Go type tells more than an unstructured object.
func (r *run) findKind(given string) (found knownKind) {
	for kind, goType := range r.Client.Scheme().AllKnownTypes() {
		if !strings.EqualFold(kind.Kind, given) {
			continue
		}
		if example, ok := reflect.New(goType).Interface().(client.Object); ok {
			found = knownKind{kind.Kind, append(found.examples, example)}
		}
	}
	inUse := slices.Clone(r.Owns)
	for _, m := range r.members {
		inUse = append(inUse, m.desired)
	}
	for _, example := range inUse {
		kind := example.GetObjectKind().GroupVersionKind()
		if kind.Kind != "" && strings.EqualFold(kind.Kind, given) && !r.Client.Scheme().Recognizes(kind) {
			found = knownKind{kind.Kind, append(found.examples, example)}
		}
	}
	return found
}
