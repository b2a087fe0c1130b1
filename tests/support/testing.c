/* Implements the helpers that the cmocka tests share. */
#include "support/testing.h"

#include "compare/patch.h"
#include "fixtures/fixtures.h"
#include "manifest/manifest.h"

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
    return json ? kept_text(json_dumps(json, JSON_ENCODE_ANY | JSON_SORT_KEYS | JSON_COMPACT))
                : "nothing";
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

static const char *entry_key_of(const char *list, const json_t *entry)
{
    if (same_text(list, "volumeMounts"))
        return dumped(kept(json_pack("{sO}", "mountPath", dig(entry, "mountPath"))));
    if (dig(entry, "containerPort"))
        return dumped(kept(json_pack("{sOsO*}", "containerPort", dig(entry, "containerPort"),
                                     "protocol", dig(entry, "protocol"))));
    return dig(entry, "name") ? dumped(kept(json_pack("{sO}", "name", dig(entry, "name")))) : NULL;
}

static json_t *fields_of(const char *name, const json_t *part)
{
    json_t *fields = json_object();
    const char *key;
    size_t i;
    json_t *child;
    json_object_foreach ((json_t *)part, key, child)
        json_object_set_new(fields, kept_text(xprintf("f:%s", key)), fields_of(key, child));
    json_array_foreach (part, i, child) {
        if (!(key = entry_key_of(name, child)))
            continue;
        json_t *entry = fields_of("", child);
        json_object_set_new(entry, ".", json_object());
        json_object_set_new(fields, kept_text(xprintf("k:%s", key)), entry);
    }
    return fields;
}

json_t *quoted_json(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = xvprintf(format, arguments);
    va_end(arguments);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    json_error_t error;
    json_t *json = json_loads(text, JSON_DECODE_ANY, &error);
    if (!json)
        fail_msg("%s in %s", error.text, text);
    free(text);
    return json;
}

json_t *with_manager(json_t *object, const char *manager, const json_t *part)
{
    json_t *entry = json_pack("{ssso}", "manager", manager, "fieldsV1", fields_of("", part));
    if (!dig(object, "metadata.managedFields"))
        json_object_set_new(dig(object, "metadata"), "managedFields", json_array());
    json_array_append_new(dig(object, "metadata.managedFields"), entry);
    return object;
}

json_t *deployment_with_pod(const char *pod)
{
    return yaml("{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {"
                "selector: {matchLabels: {app: web}}, "
                "template: {metadata: {labels: {app: web}}, spec: {%s}}}}",
                pod);
}

json_t *deployment_with_container(const char *fields)
{
    return deployment_with_pod(kept_text(xprintf("containers: [{name: c, %s}]", fields)));
}

const Pair *fixture_pairs(void)
{
    static Pair pairs[512];
    json_t *folders = kept(json_array());
    Failure failure;
    assert_true(fixtures_find("tests/fixtures", folders, &failure));
    assert_in_range(json_array_size(folders), 1, COUNT_OF(pairs) - 1);
    for (size_t i = 0; i < json_array_size(folders); i++) {
        const char *folder = json_string_value(json_array_get(folders, i));
        const char *spec_name = folder + strlen("tests/fixtures/");
        pairs[i] = (Pair){
            folder, kept_text(xstrndup(spec_name, strcspn(spec_name, "/"))),
            json_array_get(
                kept(manifest_load(kept_text(xprintf("%s/resource.yaml", folder)), &failure)), 0),
            kept(manifest_load(kept_text(xprintf("%s/live.yaml", folder)), &failure)),
            kept(document_load(kept_text(xprintf("%s/expect.yaml", folder)), REPEATED_KEY_FAILS,
                               &failure))};
    }
    return pairs;
}

json_t *report_json(specdrift_report *report)
{
    json_t *json = kept(json_deep_copy(specdrift_report_json(report)));
    specdrift_report_free(report);
    return json;
}

json_t *compare_with(const json_t *desired, const json_t *live, bool strict, const char *rules)
{
    specdrift_options options = SPECDRIFT_OPTIONS_INIT;
    specdrift_report *report;
    specdrift_error error;
    options.strict = strict;
    options.rules = rules ? yaml("{specdrift: 1, %s}", rules) : NULL;
    if (specdrift_compare(&report, desired, live, &options, &error))
        fail_msg("%s", error.message);
    return report_json(report);
}

json_t *first_entry(const json_t *report)
{
    return json_array_get(dig(report, "objects"), 0);
}

static void add_to_summary(Buffer *summary, const json_t *list)
{
    size_t i;
    const json_t *each;
    json_array_foreach (list, i, each) {
        const char *path = text_at(each, "path");
        path += starts_with(path, "spec.template.spec.") ? strlen("spec.template.spec.") : 0;
        buffer_printf(summary, "%s%s%s%s", summary->length ? "; " : "", text_at(each, "type"),
                      *path ? " " : "", path);
    }
}

const char *summary_of(const json_t *report)
{
    Buffer summary = {0};
    size_t i;
    const json_t *object;
    add_to_summary(&summary, dig(report, "notes"));
    json_array_foreach (dig(report, "objects"), i, object) {
        add_to_summary(&summary, dig(object, "findings"));
        add_to_summary(&summary, dig(object, "notes"));
    }
    return kept_text(buffer_take(&summary));
}

size_t random_below(uint64_t *seed, size_t limit)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*seed >> 33) % limit;
}
