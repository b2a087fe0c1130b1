/*
 * A JSON array is a list of objects for health, and a CRD followed by a resource or by the
 * shipped CRD. Any other text is a pattern on its first line, and what to search after it.
 */
#include "base/json.h"
#include "regex/regex.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A call gives a result that can be printed, or else a reason. */
static void require_sound(specdrift_status status, json_t *result, const specdrift_error *error)
{
    char *text = json_dumps(result, JSON_COMPACT);
    if (status == SPECDRIFT_OK ? !text : result || !error->message[0])
        abort();
    free(text);
    json_decref(result);
}

static void try_objects(const json_t *objects)
{
    const json_t *crd = json_array_get(objects, 0);
    const json_t *other = json_array_get(objects, 1);
    json_t *result;
    specdrift_error error;
    specdrift_status status = specdrift_health(&result, objects, 0, &error);
    require_sound(status, result, &error);
    status = specdrift_crd_diagnose(&result, crd, NULL, &error);
    require_sound(status, result, &error);
    status = specdrift_crd_diagnose(&result, crd, other, &error);
    require_sound(status, result, &error);
    status = specdrift_status_predict(&result, crd, other, &error);
    require_sound(status, result, &error);
}

static void try_pattern(Pool *pool, void *context)
{
    const char *input = json_string_value(context);
    size_t length = strcspn(input, "\n");
    const char *text = input + length + (input[length] == '\n');
    Regex *regex = regex_compile(pool, copy_bytes(pool, input, length), length);
    int64_t work = 200000;
    if (!regex)
        return;
    /* A search must leave nothing behind that changes the next one. */
    Answer first = regex_search(regex, text, strlen(text), &work);
    Answer second = regex_search(regex, text, strlen(text), &work);
    if (second != first && second != ANSWER_CANNOT_TELL)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    json_t *objects = json_loadb((const char *)data, size, JSON_ALLOW_NUL, NULL);
    json_t *text = objects ? NULL : json_stringn((const char *)data, size);
    if (objects)
        try_objects(objects);
    if (text)
        pool_run(try_pattern, text, NULL);
    json_decref(objects);
    json_decref(text);
    return 0;
}
