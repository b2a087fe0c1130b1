package controller

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	specdrift "github.com/specdrift/specdrift/adapters/go"
)

// The start of a long value is enough to find a copy. It is a whole number of base64's groups.
const telltaleLength = 48

// The detector's messages name the flags of the command line.
var forOperators = strings.NewReplacer("--allow-data-loss", "Consent.DataLoss")

// secretValues holds the values of a call's Secrets, in the forms that a copy may have. The detector
// masks only those that it meets in a difference, and a Secret that is in sync has none.
type secretValues map[string]bool

func (s secretValues) add(secret client.Object) {
	for _, value := range secretData(secret) {
		value = bytes.TrimSpace(value[:min(len(value), telltaleLength)])
		if text := string(value); text != "" {
			s[text], s[url.QueryEscape(text)], s[url.User(text).String()] = true, true, true
			s[strings.TrimRight(base64.StdEncoding.EncodeToString(value), "=")] = true
		}
	}
}

func (s secretValues) areIn(text string) bool {
	for value := range s {
		if strings.Contains(text, value) {
			return true
		}
	}
	return false
}

func (s secretValues) areInJSON(text json.RawMessage) bool {
	return slices.ContainsFunc(jsonString.FindAll(text, -1), func(quoted []byte) bool {
		var unquoted string
		return json.Unmarshal(quoted, &unquoted) != nil || s.areIn(unquoted)
	})
}

// masked gives the report that leaves the package. It has no patches, and values only on request.
func (r *run) masked(report *specdrift.Report) specdrift.Report {
	for _, m := range r.members {
		if m.isSecret() && report.NeedsUpdating {
			r.secrets.add(m.desired)
			r.secrets.add(m.live)
		}
	}
	masked := *report.Masked()
	masked.Objects = slices.Clone(masked.Objects)
	for i := range masked.Objects {
		r.maskObject(&masked.Objects[i])
	}
	masked.Plan = slices.Clone(masked.Plan)
	for i := range masked.Plan {
		masked.Plan[i].Withheld = forOperators.Replace(masked.Plan[i].Withheld)
	}
	return masked
}

func (r *run) maskObject(object *specdrift.Object) {
	object.Patch, object.PatchWithheld = nil, object.PatchWithheld || object.Patch != nil
	object.Findings = slices.Clone(object.Findings)
	for i := range object.Findings {
		f := &object.Findings[i]
		// If one side quotes a secret, the other may quote its earlier value.
		if !r.ShowValues || r.secrets.areInJSON(f.Expected) || r.secrets.areInJSON(f.Actual) {
			f.Expected, f.Actual = nil, nil
		}
		if f.Message = forOperators.Replace(f.Message); r.secrets.areIn(f.Message) {
			f.Message = ""
		}
	}
}

// secretData gives the values of a Secret, whether it is typed or not. It may be nil.
func secretData(object client.Object) map[string][]byte {
	secret, isTyped := object.(*corev1.Secret)
	if !isTyped {
		secret = &corev1.Secret{}
	}
	if loose, ok := object.(runtime.Unstructured); ok {
		// The detector or the server reports a malformed Secret.
		_ = runtime.DefaultUnstructuredConverter.FromUnstructured(loose.UnstructuredContent(), secret)
	}
	data := map[string][]byte{}
	for key, value := range secret.StringData {
		data[key] = []byte(value)
	}
	maps.Copy(data, secret.Data)
	return data
}
