package specdrift

// This is the only file that touches C. The detector-* files beside it come from `make go-sync`.

/*
#cgo CFLAGS: -std=c11 -D_GNU_SOURCE -fvisibility=hidden
#cgo pkg-config: jansson

#include "detector-specdrift.h"

#include <stdio.h>

static specdrift_status load_text(specdrift_spec **out, const char *text, size_t length,
                                  specdrift_error *error)
{
    json_error_t problem;
    json_t *document = json_loadb(length ? text : "", length, JSON_REJECT_DUPLICATES, &problem);
    if (!document) {
        snprintf(error->message, sizeof error->message, "the spec is not JSON: line %d: %s",
                 problem.line, problem.text);
        return SPECDRIFT_INVALID;
    }
    specdrift_status status = specdrift_spec_load(out, document, error);
    json_decref(document);
    return status;
}

static char *dump_resource(const specdrift_spec *spec)
{
    return json_dumps(json_object_get(specdrift_spec_document(spec), "resource"), JSON_COMPACT);
}
*/
import "C"

import (
	"encoding/json"
	"errors"
	"runtime"
	"unsafe"
)

// Version is the version of the detector that is compiled in.
func Version() string {
	return C.GoString(C.specdrift_version())
}

// BuiltinNames lists the names that [Builtin] takes.
func BuiltinNames() []string {
	var names []string
	for {
		name := C.specdrift_builtin_name(C.size_t(len(names)))
		if name == nil {
			return names
		}
		names = append(names, C.GoString(name))
	}
}

// compiled owns a spec in C memory, until the collector finds it unused.
type compiled struct {
	spec *C.specdrift_spec
}

func own(spec *C.specdrift_spec) *compiled {
	owner := &compiled{spec}
	runtime.AddCleanup(owner, func(spec *C.specdrift_spec) { C.specdrift_spec_free(spec) }, spec)
	return owner
}

func compileBuiltin(name string) (*compiled, error) {
	var spec *C.specdrift_spec
	var fault C.specdrift_error
	if C.specdrift_spec_builtin(&spec, borrow([]byte(name+"\x00")), &fault) != C.SPECDRIFT_OK {
		return nil, errorFrom(&fault)
	}
	return own(spec), nil
}

func compile(text []byte) (*compiled, error) {
	var spec *C.specdrift_spec
	var fault C.specdrift_error
	if C.load_text(&spec, borrow(text), C.size_t(len(text)), &fault) != C.SPECDRIFT_OK {
		return nil, errorFrom(&fault)
	}
	return own(spec), nil
}

// describeResource decodes the spec's "resource" into out.
func (c *compiled) describeResource(out any) error {
	defer runtime.KeepAlive(c)
	return decodeAndFree(C.dump_resource(c.spec), out)
}

// cross makes one call, with a spec unless owner is nil, and decodes its answer into out.
func cross(owner *compiled, request []byte, out any) error {
	defer runtime.KeepAlive(owner)
	var spec *C.specdrift_spec
	if owner != nil {
		spec = owner.spec
	}
	var answer *C.char
	var fault C.specdrift_error
	if C.specdrift_call(&answer, spec, borrow(request), C.size_t(len(request)), &fault) != C.SPECDRIFT_OK {
		return errorFrom(&fault)
	}
	return decodeAndFree(answer, out)
}

func borrow(text []byte) *C.char {
	return (*C.char)(unsafe.Pointer(unsafe.SliceData(text)))
}

func decodeAndFree(text *C.char, out any) error {
	defer C.specdrift_text_free(text)
	return json.Unmarshal([]byte(C.GoString(text)), out)
}

func errorFrom(fault *C.specdrift_error) error {
	return errors.New("specdrift: " + C.GoString(&fault.message[0]))
}
