package specdrift

import (
	"fmt"
	"path"
	"strings"
	"unicode"
)

const (
	maxSummary = 900 // An Event's note holds 1024 bytes, which leaves room for a caller's words.
	maxValue   = 100
	leadIn     = 20 // How much of a long value is shown ahead of the first difference.
)

// String sums the report up in one line of at most 900 bytes, with secret values hidden. It is
// fit for an Event. The wording may change.
func (r Report) String() string {
	var parts []string
	for _, object := range r.Masked().Objects {
		if len(object.Findings) > 0 {
			parts = append(parts, describeObject(object))
		}
	}
	if len(parts) == 0 {
		verdict := label(r.Kind, r.Namespace, r.Name) + " is " + strings.ReplaceAll(r.Verdict, "-", " ")
		parts = append(parts, verdict+prefixed(": ", r.Reason))
	}
	return shorten(strings.Map(printable, strings.Join(parts, ". ")), maxSummary)
}

func describeObject(object Object) string {
	name := label(object.Kind, object.Namespace, object.Name)
	switch object.Action {
	case ActionCreate:
		return name + " is missing"
	case ActionDelete:
		return name + " is left over"
	}
	findings := make([]string, len(object.Findings))
	for i, finding := range object.Findings {
		findings[i] = describeFinding(finding)
	}
	return name + ": " + strings.Join(findings, "; ")
}

func describeFinding(f Finding) string {
	text := f.Type + " " + f.Path
	if len(f.Actual) > 0 && len(f.Expected) > 0 {
		actual, expected := differingParts(string(f.Actual), string(f.Expected))
		text += fmt.Sprintf(" (%s, should be %s)", actual, expected)
	}
	return text + prefixed(" because of ", strings.Join(f.Because, ", ")) + prefixed(": ", f.Message)
}

// differingParts shortens two values so that the place where they first differ stays in view.
func differingParts(a, b string) (string, string) {
	shared := 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	if start := shared - leadIn; start > 0 && max(len(a), len(b)) > maxValue {
		a, b = "..."+strings.ToValidUTF8(a[start:], ""), "..."+strings.ToValidUTF8(b[start:], "")
	}
	return shorten(a, maxValue), shorten(b, maxValue)
}

func label(kind, namespace, name string) string {
	return kind + " " + path.Join(namespace, name)
}

func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}

func printable(r rune) rune {
	if !unicode.IsPrint(r) {
		return ' '
	}
	return r
}

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len("...")], "") + "..."
}
