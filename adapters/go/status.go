package specdrift

import (
	"encoding/json"
	"reflect"
)

// A StatusWrite is the call that stores a custom resource's status.
type StatusWrite string

// With controller-runtime, the first two are Status().Update and Update.
const (
	WriteUpdateStatus StatusWrite = "updateStatus"
	WriteUpdate       StatusWrite = "update"
	WriteNone         StatusWrite = "none" // The version is not served, or its status is pruned.
)

// A Diagnosis tells what a CustomResourceDefinition does to status writes.
type Diagnosis struct {
	Name     string             `json:"name"`
	Versions []VersionDiagnosis `json:"versions"`
}

// A VersionDiagnosis is the part of a [Diagnosis] for one version.
type VersionDiagnosis struct {
	Name        string      `json:"name"`
	StatusWrite StatusWrite `json:"statusWrite"`
	Problems    []Problem   `json:"problems"`
}

// A Problem is a way in which a CustomResourceDefinition loses or refuses writes.
type Problem struct {
	Code string `json:"code"`
	// Severity is "error", "warning" or "info".
	Severity string `json:"severity"`
	Message  string `json:"message"`
	Remedy   string `json:"remedy"`
	// Patch is a JSON Patch that repairs the CustomResourceDefinition, or nil.
	Patch json.RawMessage `json:"patch,omitempty"`
}

// DiagnoseCRD tells what the installed CustomResourceDefinition does to status writes. shipped,
// which may be nil, is the one that the operator was built for.
func DiagnoseCRD(installed, shipped any) (*Diagnosis, error) {
	return send[Diagnosis](nil, newRequest("crdDiagnose").
		object("crd", installed, standardKind).object("shipped", shipped, standardKind))
}

// StatusWrite tells which call to use for a version, such as "v1".
func (d *Diagnosis) StatusWrite(version string) StatusWrite {
	for _, each := range d.Versions {
		if each.Name == version {
			return each.StatusWrite
		}
	}
	return WriteNone
}

// A Prediction tells what each call would do with a resource's status.
type Prediction struct {
	Update       WriteOutcome `json:"update"`
	UpdateStatus WriteOutcome `json:"updateStatus"`
	// PrunedSpec lists the paths outside the status that the server drops.
	PrunedSpec []string `json:"prunedSpec"`
}

// A WriteOutcome is the part of a [Prediction] for one call.
type WriteOutcome struct {
	// Code is the HTTP status. If it cannot be told it is 0, and Message says why.
	Code int `json:"code"`
	// StoredStatus is what is read back afterwards: JSON null if nothing is.
	StoredStatus     json.RawMessage `json:"storedStatus"`
	GenerationBumped bool            `json:"generationBumped"`
	// Pruned lists the paths in the status that the server drops.
	Pruned  []string `json:"pruned"`
	Message string   `json:"message"`
}

// PredictStatus tells what writing the resource's status would do under a
// CustomResourceDefinition.
func PredictStatus(crd, resource any) (*Prediction, error) {
	return send[Prediction](nil, newRequest("statusPredict").
		object("crd", crd, standardKind).object("resource", resource, kindDefinedBy(crd)))
}

func kindDefinedBy(crd any) kindFinder {
	return func(t reflect.Type) (apiVersion, kind string, err error) {
		var definition struct {
			Spec struct {
				Group    string
				Names    struct{ Kind string }
				Versions []struct{ Name string }
			}
		}
		text, err := toJSON(crd)
		if err == nil {
			err = json.Unmarshal(text, &definition)
		}
		if err != nil {
			return "", "", err
		}
		defined := customKind{Group: definition.Spec.Group, Kind: definition.Spec.Names.Kind}
		for _, version := range definition.Spec.Versions {
			defined.Versions = append(defined.Versions, version.Name)
		}
		return defined.find(t)
	}
}
