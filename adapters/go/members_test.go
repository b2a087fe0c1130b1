package specdrift

import (
	"encoding/json"
	"reflect"
	"testing"
)

func FuzzSplitObjectAgreesWithTheDecoder(f *testing.F) {
	for _, seed := range []string{
		`{}`, ` { "a" : [1, {"b": "},\"\\"}] , "\"" : null } `, `{"a":1,}`, `{,}`, `{"a"}`, `{"a":}`,
		`{"a":"}`, `{"a":[}`, `{"a":1},{"b":2}`, `[]`, `{"a\`, ``,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var want, got map[string]any
		valid := json.Unmarshal(text, &want) == nil && want != nil
		fields, ok := splitObject(text)
		survives := ok && json.Unmarshal(fields.join(), &got) == nil
		if survives != valid || valid && !reflect.DeepEqual(got, want) {
			t.Errorf("%q became %q", text, fields.join())
		}
	})
}
