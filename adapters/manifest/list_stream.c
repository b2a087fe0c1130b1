/* Connects a JSON reader to an object handler, for text that the caller feeds in pieces. */
#include "manifest/list_stream.h"

#include "manifest/json_reader.h"

struct ListStream {
    char *file;
    char *api_version;
    char *kind;
    ObjectSink sink;
    JsonReader reader;
};

ListStream *list_stream_new(const char *file, const char *api_version, const char *kind,
                            ObjectHandler handle, void *context)
{
    ListStream *stream = xcalloc(1, sizeof *stream);
    stream->file = xstrdup(file ? file : "");
    stream->api_version = xstrdup(api_version ? api_version : "");
    stream->kind = xstrdup(kind ? kind : "");
    stream->sink = (ObjectSink){
        .file = stream->file,
        .reader = {.handle = handle, .context = context},
        .default_api_version = stream->api_version,
        .default_kind = stream->kind,
    };
    stream->reader.sink = &stream->sink;
    return stream;
}

bool list_stream_feed(ListStream *stream, const char *bytes, size_t length, Failure *failure)
{
    return json_reader_feed(&stream->reader, bytes, length) || list_stream_finish(stream, failure);
}

bool list_stream_finish(ListStream *stream, Failure *failure)
{
    json_reader_finish(&stream->reader);
    if (stream->sink.stopped)
        *failure = stream->sink.failure;
    return !stream->sink.stopped;
}

const json_t *list_stream_metadata(const ListStream *stream)
{
    return stream->sink.list_metadata;
}

void list_stream_free(ListStream *stream)
{
    if (!stream)
        return;
    json_reader_free(&stream->reader);
    sink_free(&stream->sink);
    free(stream->file);
    free(stream->api_version);
    free(stream->kind);
    free(stream);
}
