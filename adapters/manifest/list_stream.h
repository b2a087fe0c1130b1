/*
 * Splits JSON text into objects without parsing them, so that no tree is built for a whole list.
 * It takes objects and lists, one after another, in pieces that may end anywhere.
 */
#ifndef ADAPTERS_LIST_STREAM_H
#define ADAPTERS_LIST_STREAM_H

#include "manifest/document.h"

typedef struct {
    const char *kind;
    const char *name;
    const char *uid;
} OwnerReference;

/*
 * One object, unparsed. No string is NULL; an absent one is "". The strings are valid only during
 * the call of the handler.
 */
typedef struct {
    const char *api_version; /* From the object, else from its list or the stream's defaults. */
    const char *kind;
    const char *namespace;
    const char *name;
    const char *uid;
    const OwnerReference *owners;
    size_t owner_count;
    const char *text; /* Its JSON, which may lack kind and apiVersion. */
    size_t length;
    size_t managed_fields_at; /* Where the value of metadata.managedFields lies in the text. */
    size_t managed_fields_length;
    const char *file; /* "" for an object from a server. */
    Position position;
} RawObject;

/* Returning false stops the reading. */
typedef bool (*ObjectHandler)(const RawObject *object, void *context, Failure *failure);

typedef struct ListStream ListStream;

/* `api_version` and `kind`, which may be NULL, are for items that have none. */
ListStream *list_stream_new(const char *file, const char *api_version, const char *kind,
                            ObjectHandler handle, void *context);
bool list_stream_feed(ListStream *stream, const char *bytes, size_t length, Failure *failure);
/* Fails if the text ended in the middle of a value. */
bool list_stream_finish(ListStream *stream, Failure *failure);
/* The metadata of the latest list, or NULL until it has been read. The stream owns it. */
const json_t *list_stream_metadata(const ListStream *stream);
void list_stream_free(ListStream *stream);

/* Serialize a parsed object, and pass it to a handler as a RawObject. */
bool raw_object_of(const json_t *object, ObjectHandler handle, void *context, Failure *failure);

/* Parse an object, and fill in its kind and apiVersion if it lacks them. NULL on failure. */
json_t *raw_object_parse(const RawObject *object, bool with_managed_fields, Failure *failure);

#endif
