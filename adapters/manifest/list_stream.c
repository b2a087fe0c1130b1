#include "manifest/list_stream.h"

#include "manifest/json_reader.h"

struct ListStream {
    char *file;
    char *api_version;
    char *kind;
    Delivery delivery;
    JsonReader reader;
};

ListStream *list_stream_new(const char *file, const char *api_version, const char *kind,
                            ObjectHandler handle, void *context)
{
    ListStream *stream = xcalloc(1, sizeof *stream);
    stream->file = xstrdup(file ? file : "");
    stream->api_version = xstrdup(api_version ? api_version : "");
    stream->kind = xstrdup(kind ? kind : "");
    stream->delivery = (Delivery){
        .file = stream->file,
        .reader = {.handle = handle, .context = context},
        .default_api_version = stream->api_version,
        .default_kind = stream->kind,
    };
    stream->reader.delivery = &stream->delivery;
    return stream;
}

bool list_stream_feed(ListStream *stream, const char *bytes, size_t length, Failure *failure)
{
    return json_reader_feed(&stream->reader, bytes, length) || list_stream_finish(stream, failure);
}

bool list_stream_finish(ListStream *stream, Failure *failure)
{
    json_reader_finish(&stream->reader);
    if (stream->delivery.stopped)
        *failure = stream->delivery.failure;
    return !stream->delivery.stopped;
}

const json_t *list_stream_metadata(const ListStream *stream)
{
    return stream->delivery.list_metadata;
}

void list_stream_free(ListStream *stream)
{
    if (!stream)
        return;
    json_reader_free(&stream->reader);
    delivery_free(&stream->delivery);
    free(stream->file);
    free(stream->api_version);
    free(stream->kind);
    free(stream);
}
