/* What Go may ask of the module. After a NULL, module_error() says why. */
#ifndef SPECDRIFT_WASM_EXPORTS_H
#define SPECDRIFT_WASM_EXPORTS_H

#include "host.h"
#include "specdrift.h"

FOR_HOST(version) const char *module_version(void);
FOR_HOST(error) const char *module_error(void);

/* NULL past the last one. */
FOR_HOST(builtin_name) const char *module_builtin_name(size_t index);
FOR_HOST(load_builtin) specdrift_spec *module_load_builtin(const char *name);
FOR_HOST(load_spec) specdrift_spec *module_load_spec(const char *text, size_t length);

/* The spec's "resource", as JSON. */
FOR_HOST(spec_resource) const char *module_spec_resource(const specdrift_spec *spec);

/* The answer of specdrift_call(). */
FOR_HOST(call)
const char *module_call(const specdrift_spec *spec, const char *request, size_t length);

/* The way back in for host_try(), since Go cannot call a C function pointer. */
FOR_HOST(run_job) void module_run_job(HostJob job, struct Pool *pool, void *context);

#endif
