/* The module's entry points, which pass only numbers and addresses. */
#include "exports.h"

static specdrift_error error;

const char *module_version(void)
{
    return specdrift_version();
}

const char *module_error(void)
{
    return error.message;
}

const char *module_builtin_name(size_t index)
{
    return specdrift_builtin_name(index);
}

specdrift_spec *module_load_builtin(const char *name)
{
    specdrift_spec *spec;
    specdrift_spec_builtin(&spec, name, &error);
    return spec;
}

specdrift_spec *module_load_spec(const char *text, size_t length)
{
    json_error_t problem;
    specdrift_spec *spec = NULL;
    json_t *document = json_loadb(text, length, JSON_REJECT_DUPLICATES, &problem);
    if (document)
        specdrift_spec_load(&spec, document, &error);
    else
        snprintf(error.message, sizeof error.message, "the spec is not JSON: line %d: %s",
                 problem.line, problem.text);
    return spec;
}

const char *module_spec_resource(const specdrift_spec *spec)
{
    /* The encoder of patches takes any JSON. */
    char *text;
    specdrift_patch_encode(&text, json_object_get(specdrift_spec_document(spec), "resource"),
                           &error);
    return text;
}

const char *module_call(const specdrift_spec *spec, const char *request, size_t length)
{
    char *answer;
    specdrift_call(&answer, spec, request, length, &error);
    return answer;
}

void module_run_job(HostJob job, struct Pool *pool, void *context)
{
    job(pool, context);
}
