package controller

import (
	"bytes"
	"encoding/base64"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	specdrift "github.com/specdrift/specdrift/adapters/go"
)

// The start of a long value is enough to find a copy. It is a whole number of base64's groups.
const telltaleLength = 48

var passwordInURL = regexp.MustCompile(`://[^\s:/@]*:([^\s/@]+)@`)

// secretValues holds the values of a call's Secrets, in the forms that a copy may have. The detector
// is told them, since it gets only a digest of a long one, and looks only at a Secret that differs.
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

// texts leaves out binary values, which no JSON string could quote.
func (s secretValues) texts() (texts []string) {
	for value := range s {
		// The start of a long value may end inside a character.
		if text := strings.TrimRight(value, string(utf8.RuneError)); text != "" && utf8.ValidString(text) && !strings.Contains(text, "\x00") {
			texts = append(texts, text)
		}
	}
	return texts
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

// forResult gives the detector's masked report with no patches, and with values only on request.
func (r *run) forResult(report *specdrift.Report) specdrift.Report {
	shown := *report.Masked()
	shown.Objects = slices.Clone(shown.Objects)
	for i := range shown.Objects {
		object := &shown.Objects[i]
		object.Patch, object.PatchWithheld = nil, object.PatchWithheld || object.Patch != nil
		object.Findings = slices.Clone(object.Findings)
		for j, whole := range report.Objects[i].Findings {
			// If one side quotes a secret, the other may quote its earlier value.
			f := &object.Findings[j]
			if !r.ShowValues || !bytes.Equal(f.Expected, whole.Expected) || !bytes.Equal(f.Actual, whole.Actual) {
				f.Expected, f.Actual = nil, nil
			}
		}
	}
	return shown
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
