package specdrift

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
)

var errNotAnObject = errors.New("it is not one JSON object")

// encodeObject gives an object as JSON, or nil for a nil one. If it lacks a kind, kindOf is asked.
func encodeObject(object any, kindOf kindFinder) ([]byte, error) {
	text, err := toJSON(object)
	if err != nil || text == nil {
		return nil, err
	}
	// This also keeps the caller's text from reaching outside its place in the request.
	fields, ok := splitObject(text)
	if !ok {
		return nil, errNotAnObject
	}
	if kindOf == nil || fields.hasText("apiVersion") && fields.hasText("kind") {
		return text, nil
	}
	apiVersion, kind, err := kindOf(typeOf(object))
	if err != nil || kind == "" {
		return text, err
	}
	return fields.withDefault("apiVersion", apiVersion).withDefault("kind", kind).join(), nil
}

func toJSON(object any) (text []byte, err error) {
	switch object := object.(type) {
	case []byte:
		text = object
	case json.RawMessage:
		text = object
	case string:
		return nil, errors.New("give JSON text as []byte, not as a string")
	default:
		text, err = json.Marshal(addressable(object))
	}
	if bytes.Equal(bytes.TrimSpace(text), []byte("null")) {
		return nil, nil
	}
	return text, err
}

// addressable turns a struct into a pointer, since Unstructured encodes properly only as one.
func addressable(object any) any {
	value := reflect.ValueOf(object)
	if value.Kind() != reflect.Struct {
		return object
	}
	pointer := reflect.New(value.Type())
	pointer.Elem().Set(value)
	return pointer.Interface()
}

func typeOf(object any) reflect.Type {
	t := reflect.TypeOf(object)
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}

func (m members) hasText(key string) bool {
	i := m.index(key)
	return i >= 0 && m[i].value[0] == '"' && len(m[i].value) > len(`""`)
}

func (m members) withDefault(key, text string) members {
	if m.hasText(key) {
		return m
	}
	return append(m.without(key), member{[]byte(key), fmt.Appendf(nil, "%q", text)})
}

func (m members) without(key string) members {
	return slices.DeleteFunc(m, func(each member) bool { return string(each.key) == key })
}

// withoutOwners gives an encoded object less its managedFields, and whether it had any.
func withoutOwners(object []byte) ([]byte, bool) {
	fields, _ := splitObject(object)
	i := fields.index("metadata")
	if i < 0 {
		return object, false
	}
	metadata, _ := splitObject(fields[i].value)
	if metadata.index("managedFields") < 0 {
		return object, false
	}
	fields[i].value = metadata.without("managedFields").join()
	return fields.join(), true
}
