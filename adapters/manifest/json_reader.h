/* Cuts JSON text into documents, and the lists among them into items. */
#ifndef ADAPTERS_JSON_READER_H
#define ADAPTERS_JSON_READER_H

#include "manifest/delivery.h"

typedef enum {
    BEFORE_DOCUMENT,
    IN_DOCUMENT,
    BEFORE_FIRST_ITEM,
    BEFORE_ITEM,
    IN_ITEM,
    AFTER_ITEM,
} JsonPlace;

/* Start from {.delivery = ...}. */
typedef struct {
    Delivery *delivery;
    Fault malformed; /* Not reported, since the caller may try the document as YAML. */
    Position document_position;
    size_t document_offset;

    Cursor cursor;
    JsonPlace place;
    JsonScanner document; /* Of a list it sees all but the items. */
    bool has_items;
    JsonScanner item;
    Position item_position;
    size_t objects_seen;
    size_t fruitful_offset; /* Where the latest object was noticed. */
} JsonReader;

/* False once the text is malformed or the delivery has stopped. */
bool json_reader_feed(JsonReader *reader, const char *bytes, size_t length);
/* Stops the delivery if the text was malformed or unfinished. */
void json_reader_finish(JsonReader *reader);
void json_reader_free(JsonReader *reader);

#endif
