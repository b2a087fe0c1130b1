/* Checks that a list gives the same objects however it is split, and that jansson agrees. */
#include "manifest/list_stream.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition)
{
    if (!condition)
        abort();
}

static bool log_object(const RawObject *object, void *log, Failure *failure)
{
    buffer_printf(log, "%d:%d %s %s %zu ", object->position.line, object->position.column,
                  object->kind, object->name, object->owner_count);
    buffer_add(log, object->text, object->length);
    json_t *whole = raw_object_parse(object, true, failure);
    json_t *cut = raw_object_parse(object, false, failure);
    json_object_del(json_object_get(whole, "metadata"), "managedFields");
    require(!whole || json_equal(whole, cut));
    json_decref(whole);
    json_decref(cut);
    return true;
}

static bool read_in_pieces(const char *bytes, size_t size, size_t piece, Buffer *log)
{
    Failure failure;
    ListStream *stream = list_stream_new("", NULL, NULL, log_object, log);
    bool read = true;
    for (size_t at = 0; read && at < size; at += piece)
        read =
            list_stream_feed(stream, bytes + at, piece < size - at ? piece : size - at, &failure);
    read = read && list_stream_finish(stream, &failure);
    list_stream_free(stream);
    buffer_add_text(log, read ? "" : failure.message);
    return read;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *bytes = (const char *)data;
    Buffer whole = {0};
    Buffer pieces = {0};
    bool read = read_in_pieces(bytes, size, size, &whole);
    read_in_pieces(bytes, size, 1 + size % 11, &pieces);
    require(same_text(whole.bytes, pieces.bytes));

    /* jansson overlooks a NUL after a number, and repeated items are refused on purpose. */
    json_t *parsed = json_loadb(bytes, size, JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, NULL);
    require(read || !json_is_object(parsed) || memchr(bytes, '\0', size));
    json_decref(parsed);
    buffer_free(&whole);
    buffer_free(&pieces);
    return 0;
}
