#include "support/testing.h"

#include "compare/patch.h"
#include "manifest/document.h"

static json_t *everything_kept;

json_t *kept(json_t *json)
{
    everything_kept = everything_kept ? everything_kept : json_array();
    json_array_append_new(everything_kept, json);
    return json;
}

const char *kept_text(char *text)
{
    const char *copy = json_string_value(kept(json_string_nocheck(text)));
    free(text);
    return copy;
}

int release_kept(void **state)
{
    (void)state;
    json_decref(everything_kept);
    everything_kept = NULL;
    return 0;
}

json_t *yaml(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = kept_text(xvprintf(format, arguments));
    va_end(arguments);
    Failure failure;
    json_t *json = document_parse("test", text, strlen(text), REPEATED_KEY_FAILS, &failure);
    if (!json)
        fail_msg("%s in: %s", failure.message, text);
    return kept(json);
}

static const char *dumped(const json_t *json)
{
    return json ? kept_text(json_dumps(json, JSON_ENCODE_ANY | JSON_SORT_KEYS)) : "nothing";
}

void assert_json_at(const json_t *actual, const json_t *expected, const char *file, int line)
{
    _assert_string_equal(dumped(actual), dumped(expected), file, line);
}

void assert_contains_at(const char *text, const char *part, const char *file, int line)
{
    if (!strstr(text, part))
        _assert_string_equal(text, part, file, line);
}

static json_t *apply_job(Pool *pool, const void *pair)
{
    const json_t *const *arguments = pair;
    return patch_apply(pool, arguments[0], arguments[1]);
}

json_t *patched(const json_t *object, const json_t *patch)
{
    json_t *result;
    pool_run_json(&result, apply_job, (const json_t *[]){object, patch}, NULL);
    if (!result)
        fail_msg("%s does not fit %s", dumped(patch), dumped(object));
    return kept(result);
}

static void add_to_summary(Buffer *summary, const json_t *list)
{
    size_t i;
    const json_t *each;
    json_array_foreach (list, i, each) {
        const char *path = text_at(each, "path");
        path += has_prefix(path, "spec.template.spec.") ? strlen("spec.template.spec.") : 0;
        buffer_printf(summary, "%s%s%s%s", summary->length ? "; " : "", text_at(each, "type"),
                      *path ? " " : "", path);
    }
}

const char *summary_of(const json_t *report)
{
    Buffer summary = {0};
    size_t i;
    const json_t *object;
    add_to_summary(&summary, json_at(report, "notes"));
    json_array_foreach (json_at(report, "objects"), i, object) {
        add_to_summary(&summary, json_at(object, "findings"));
        add_to_summary(&summary, json_at(object, "notes"));
    }
    return kept_text(buffer_take(&summary));
}

size_t random_below(uint64_t *seed, size_t limit)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*seed >> 33) % limit;
}
