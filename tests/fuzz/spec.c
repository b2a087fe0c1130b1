/* A document with a "spec", a "resource", "objects", "rules" and a "crd": load, lint, render,
 * check. */
#include "manifest/document.h"
#include "specdrift.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void use_spec(const specdrift_spec *spec, const json_t *input)
{
    const json_t *resource = dig(input, "resource");
    const json_t *objects = dig(input, "objects");
    specdrift_options options = SPECDRIFT_OPTIONS_INIT;
    specdrift_report *report;
    json_t *results[5] = {0};
    options.rules = dig(input, "rules");
    options.complete = dig(input, "complete");
    specdrift_spec_lint(&results[0], spec, dig(input, "crd"), NULL);
    specdrift_needs(&results[1], spec, resource, &options, NULL);
    specdrift_render(&results[2], spec, resource, objects, true, &options, NULL);
    specdrift_fixture_run(&results[3], spec, resource, objects, dig(input, "expect"), NULL);
    if (specdrift_check(&report, spec, resource, objects, &options, NULL) == SPECDRIFT_OK)
        specdrift_report_masked(&results[4], report, NULL);
    specdrift_report_free(report);
    for (size_t i = 0; i < COUNT_OF(results); i++)
        json_decref(results[i]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Failure failure;
    json_t *input = document_parse("input", (const char *)data, size, LAST_KEY_WINS, &failure);
    specdrift_spec *spec;
    specdrift_error error;
    if (specdrift_spec_load(&spec, dig(input, "spec"), &error) == SPECDRIFT_OK)
        use_spec(spec, input);
    specdrift_spec_free(spec);
    json_decref(input);
    return 0;
}
