package controller

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	specdrift "github.com/specdrift/specdrift/adapters/go"
)

// The start of a long value is enough to find a copy. It is a whole number of base64's groups.
const telltaleLength = 48

var passwordInURL = regexp.MustCompile(`://[^\s:/@]*:([^\s/@]+)@`)

// The detector's messages name the flags of the command line.
var forOperators = strings.NewReplacer("--allow-data-loss", "Consent.DataLoss")

// secretValues holds the values of a call's Secrets, in the forms that a copy may have. The detector
// masks only those that it meets in a difference, and a Secret that is in sync has none.
// Each maps to whether it is only the start of a value.
type secretValues map[string]bool

func (s secretValues) add(secret client.Object) {
	for _, value := range secretData(secret) {
		s.addValue(value)
		if found := passwordInURL.FindSubmatch(value); found != nil {
			s.addValue(found[1])
		}
	}
}

func (s secretValues) addValue(whole []byte) {
	value := bytes.TrimSpace(whole[:min(len(whole), telltaleLength)])
	if len(value) == 0 {
		return
	}
	text := string(value)
	quoted := strconv.Quote(strings.ToValidUTF8(text, ""))
	inBase64 := strings.TrimRight(base64.StdEncoding.EncodeToString(value), "=")
	for _, form := range []string{text, quoted[1 : len(quoted)-1], url.QueryEscape(text), url.User(text).String(), inBase64} {
		if form != "" {
			s[form] = s[form] || len(whole) > telltaleLength
		}
	}
}

// hideIn puts stars for each value. A long value's end is not known, so all that follows it goes too.
func (s secretValues) hideIn(text string) string {
	var shown strings.Builder
	hiddenUntil := -1
	for i := range len(text) {
		wasHidden := i <= hiddenUntil
		for value, isStart := range s {
			if strings.HasPrefix(text[i:], value) {
				hiddenUntil = max(hiddenUntil, i+len(value)-1)
				if isStart {
					hiddenUntil = len(text)
				}
			}
		}
		if i > hiddenUntil {
			shown.WriteByte(text[i])
		} else if !wasHidden {
			shown.WriteString("***")
		}
	}
	return shown.String()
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

func (r *run) collectSecrets() {
	for _, m := range r.members {
		if m.isSecret() {
			r.secrets.add(m.desired)
			r.secrets.add(m.live)
		}
	}
}

// A maskedError keeps its cause in a closure, where no printer that walks fields can reach it.
type maskedError struct {
	text  string
	cause func() error
}

func (e *maskedError) Error() string { return e.text }
func (e *maskedError) Unwrap() error { return e.cause() }

// maskError hides the secrets in a refusal, since the server quotes the values that it refuses.
func (r *run) maskError(err error) error {
	if r.collectSecrets(); !r.secrets.areIn(err.Error()) {
		return err
	}
	return &maskedError{r.secrets.hideIn(err.Error()), func() error { return err }}
}

// masked gives the report that leaves the package. It has no patches, and values only on request.
func (r *run) masked(report *specdrift.Report) specdrift.Report {
	if report.NeedsUpdating {
		r.collectSecrets()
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
	// The server lets stringData win.
	data := map[string][]byte{}
	maps.Copy(data, secret.Data)
	for key, value := range secret.StringData {
		data[key] = []byte(value)
	}
	return data
}
