package controller

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The detector needs many times the size of its input, and only asks of a ConfigMap's or a Secret's
// values whether they are equal. So it gets a digest in place of each value that is longer than this.
const longestPlainValue = 256

// The salt keeps anybody from writing a short value that equals the digest of a long one.
var salt = sync.OnceValue(func() []byte {
	random := make([]byte, 16)
	_, _ = rand.Read(random) // With no salt, the digests are still right.
	return random
})

func digestOf(value []byte) string {
	hash := sha256.New()
	hash.Write(salt())
	hash.Write(value)
	return fmt.Sprintf("(%d bytes, digest %x)", len(value), hash.Sum(nil)[:16])
}

// digested gives a copy of a ConfigMap or a Secret with digests for its long values. It calls found
// with each digest, as text and in base64, and with a function that gives the value in that form.
func digested(object client.Object, found func(digest string, value func() any)) client.Object {
	digestBytes := func(value []byte) string {
		digest := digestOf(value)
		found(digest, func() any { return string(value) })
		found(base64.StdEncoding.EncodeToString([]byte(digest)), func() any { return value })
		return digest
	}
	switch typed := object.(type) {
	case *corev1.ConfigMap:
		short := *typed
		short.Data, short.BinaryData = shortened(typed.Data, digestBytes), shortened(typed.BinaryData, digestBytes)
		return &short
	case *corev1.Secret:
		short := *typed
		short.Data, short.StringData = shortened(typed.Data, digestBytes), shortened(typed.StringData, digestBytes)
		return &short
	case *unstructured.Unstructured:
		return digestedUnstructured(typed, digestBytes)
	}
	return object
}

func shortened[Value string | []byte](values map[string]Value, digest func([]byte) string) map[string]Value {
	short := maps.Clone(values)
	for key, value := range values {
		if len(value) > longestPlainValue {
			short[key] = Value(digest([]byte(value)))
		}
	}
	return short
}

func digestedUnstructured(object *unstructured.Unstructured, digest func([]byte) string) client.Object {
	short := maps.Clone(object.Object)
	for _, field := range []string{"data", "stringData", "binaryData"} {
		values, isMap := short[field].(map[string]any)
		if !isMap {
			continue
		}
		values = maps.Clone(values)
		short[field] = values
		isEncoded := field == "binaryData" || field == "data" && object.GetKind() == "Secret"
		for key, value := range values {
			text, _ := value.(string)
			if !isEncoded && len(text) > longestPlainValue {
				values[key] = digest([]byte(text))
			} else if raw, err := base64.StdEncoding.DecodeString(text); err == nil && len(raw) > longestPlainValue {
				values[key] = base64.StdEncoding.EncodeToString([]byte(digest(raw)))
			}
		}
	}
	return &unstructured.Unstructured{Object: short}
}

func (m *member) forDetector(object client.Object) client.Object {
	if !m.holdsKeys() {
		return object
	}
	return digested(object, func(string, func() any) {})
}

func (m *member) desiredForDetector() client.Object {
	if m.digestedDesired == nil {
		m.digestedDesired = m.forDetector(m.desired)
	}
	return m.digestedDesired
}

func (m *member) liveForDetector() client.Object {
	if m.digestedLive == nil {
		m.digestedLive = m.forDetector(m.live)
	}
	return m.digestedLive
}

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// withValues puts the desired values back into a patch that has their digests.
func (m *member) withValues(patch []byte) []byte {
	if !m.holdsKeys() {
		return patch
	}
	values := map[string]func() any{}
	digested(m.desired, func(digest string, value func() any) { values[digest] = value })
	return jsonString.ReplaceAllFunc(patch, func(quoted []byte) []byte {
		if value := values[string(bytes.Trim(quoted, `"`))]; value != nil {
			quoted, _ = json.Marshal(value()) // Text and bytes can always be encoded.
		}
		return quoted
	})
}
