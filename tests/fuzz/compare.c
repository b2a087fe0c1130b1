/* A list of a desired and a live object: the patch must fit, and leave nothing to patch. */
#include "compare/patch.h"
#include "manifest/document.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static json_t *patch_for(Pool *pool, const json_t *desired, const json_t *live, bool strict)
{
    specdrift_options options = SPECDRIFT_OPTIONS_INIT;
    specdrift_report *report;
    json_t *masked;
    options.strict = strict;
    if (specdrift_compare(&report, desired, live, &options, NULL) != SPECDRIFT_OK)
        return NULL;
    specdrift_report_masked(&masked, report, NULL);
    json_decref(masked);
    json_t *patch =
        json_incref(dig(json_array_get(dig(specdrift_report_json(report), "objects"), 0), "patch"));
    specdrift_report_free(report);
    return patch ? pool_keep(pool, patch) : NULL;
}

static void converge(Pool *pool, void *pair)
{
    const json_t *desired = json_array_get(pair, 0);
    const json_t *live = json_array_get(pair, 1);
    for (int strict = 0; strict <= 1; strict++) {
        const json_t *patch = patch_for(pool, desired, live, strict);
        const json_t *after = patch ? patch_apply(pool, live, patch) : NULL;
        const json_t *again = after && strict ? patch_for(pool, desired, after, true) : NULL;
        if (patch && (!after || again)) {
            fprintf(stderr, "%s\nthen %s\n", encode_json(pool, patch), encode_json(pool, again));
            abort();
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Failure failure;
    json_t *pair = document_parse("input", (const char *)data, size, LAST_KEY_WINS, &failure);
    pool_run(converge, pair, NULL);
    json_decref(pair);
    return 0;
}
