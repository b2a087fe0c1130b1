/* Splits JSON text into documents, and each list among them into its items. */
#ifndef ADAPTERS_JSON_READER_H
#define ADAPTERS_JSON_READER_H

#include "manifest/object_sink.h"

typedef enum {
    BEFORE_DOCUMENT,
    IN_DOCUMENT,
    BEFORE_FIRST_ITEM,
    BEFORE_ITEM,
    IN_ITEM,
    AFTER_ITEM,
} JsonReaderState;

/* Initialize it with {.sink = ...}. */
typedef struct {
    ObjectSink *sink;
    Fault malformed; /* It is not reported yet, since the caller may try the text as YAML. */
    Position document_position;
    size_t document_offset;

    Cursor cursor;
    JsonReaderState state;
    JsonScanner document; /* For a list, it scans everything but the items. */
    bool has_items;
    JsonScanner item;
    Position item_position;
    size_t objects_seen;
    size_t latest_object_offset; /* The offset at which the latest object was noticed. */
} JsonReader;

/* Returns false once the text is malformed or the sink has stopped. */
bool json_reader_feed(JsonReader *reader, const char *bytes, size_t length);
/* Call this at the end of the text. It stops the sink if the text was malformed or unfinished. */
void json_reader_finish(JsonReader *reader);
void json_reader_free(JsonReader *reader);

#endif
