/* Reads any bytes as a manifest and as a document, and writes back what could be read. */
#include "manifest/manifest.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition)
{
    if (!condition)
        abort();
}

static bool check_object(const RawObject *object, void *context, Failure *failure)
{
    (void)context;
    require(*object->api_version && *object->kind && *object->name);
    json_decref(raw_object_parse(object, true, failure));
    json_decref(raw_object_parse(object, false, failure));
    return true;
}

static void check_complaint(const char *message, void *complained)
{
    require(starts_with(message, "input:"));
    *(bool *)complained = true;
}

static void check_writing(const json_t *document, bool exact)
{
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    document_write(out, document);
    fclose(out);
    Failure failure;
    json_t *again = document_parse("written", text, length, REPEATED_KEY_FAILS, &failure);
    require(again ? !exact || json_equal(document, again)
                  : strstr(failure.message, "limit") != NULL);
    json_decref(again);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *bytes = (const char *)data;
    bool complained = false;
    bool read = manifest_read_bytes("input", bytes, size,
                                    &(ManifestReader){check_object, check_complaint, &complained});
    require(read != complained);

    json_t *document = document_parse("input", bytes, size, LAST_KEY_WINS, &(Failure){0});
    /* JSON's 1.0 comes back from YAML as 1. */
    bool may_be_json = size && memchr(bytes, '{', size) && memchr(bytes, '"', size);
    if (document)
        check_writing(document, !may_be_json);
    json_decref(document);
    return 0;
}
