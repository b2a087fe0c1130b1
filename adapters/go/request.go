package specdrift

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/specdrift/specdrift/adapters/go/internal/engine"
)

// request builds the text of one call. Objects are spliced in, not encoded a second time. The
// first failure is kept for send.
type request struct {
	text []byte
	err  error
}

func newRequest(call string) *request {
	return &request{text: []byte(`{"call":"` + call + `"`)}
}

func (r *request) add(key string, text []byte, err error) *request {
	if err != nil && r.err == nil {
		r.err = fmt.Errorf("specdrift: %s: %w", key, err)
	}
	if text != nil {
		r.text = slices.Concat(r.text, []byte(`,"`+key+`":`), text)
	}
	return r
}

// raw adds an object that has been through encodeObject.
func (r *request) raw(key string, text []byte) *request {
	return r.add(key, text, nil)
}

func (r *request) value(key string, value any) *request {
	text, err := json.Marshal(value)
	return r.add(key, text, err)
}

func (r *request) options(options *Options) *request {
	if options == nil {
		return r
	}
	withCRDs := struct {
		*Options
		CRDs []json.RawMessage `json:"crds,omitempty"`
	}{Options: options}
	for i, crd := range options.CRDs {
		text, err := encodeObject(crd, standardKind)
		if err != nil {
			return r.add(fmt.Sprintf("CRDs[%d]", i), nil, err)
		}
		if text != nil {
			withCRDs.CRDs = append(withCRDs.CRDs, text)
		}
	}
	return r.value("options", withCRDs)
}

func (r *request) object(key string, object any, kindOf kindFinder) *request {
	text, err := encodeObject(object, kindOf)
	return r.add(key, text, err)
}

// objects adds a list. Each entry must have a kind, or it would be passed over in silence.
func (r *request) objects(key string, objects []any) *request {
	list := []byte{'['}
	for i, object := range objects {
		text, err := encodeObject(object, requiredKind)
		if err != nil {
			return r.add(fmt.Sprintf("%s[%d]", key, i), nil, err)
		}
		if text != nil && len(list) > 1 {
			list = append(list, ',')
		}
		list = append(list, text...)
	}
	return r.raw(key, append(list, ']'))
}

// send makes the call, and gives its answer as a T.
func send[T any](spec *engine.Spec, r *request) (*T, error) {
	if r.err != nil {
		return nil, r.err
	}
	text, err := engine.Call(spec, append(r.text, '}'))
	if err != nil {
		return nil, err
	}
	answer := new(T)
	if err := json.Unmarshal(text, answer); err != nil {
		return nil, err
	}
	return answer, nil
}
