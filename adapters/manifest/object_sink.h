/*
 * Passes the documents and list items that the YAML and JSON readers find to a handler, as objects.
 *
 * An item with no kind or apiVersion inherits those of its list. Objects from files are validated.
 */
#ifndef ADAPTERS_OBJECT_SINK_H
#define ADAPTERS_OBJECT_SINK_H

#include "manifest/json_scanner.h"
#include "manifest/manifest.h"

typedef struct {
    /* The caller sets these four fields, and leaves the rest zero. */
    const char *file;
    ManifestReader reader; /* If its `complain` is NULL, the first fault stops the reading. */
    const char *default_api_version;
    const char *default_kind;

    size_t objects;
    size_t complaints;
    bool stopped;
    bool refused;    /* Whether it was the handler that stopped the reading. */
    Failure failure; /* Why it stopped. */
    Position latest; /* Where the latest object for the handler began. */
    json_t *list_metadata;

    char *inherited_api_version;
    char *inherited_kind;
    Buffer waiting;               /* Items with no kind, held until their list's kind is read. */
    size_t outcomes;              /* How many objects, valid or not, this document has given. */
    size_t outcomes_to_skip;      /* How many of them an earlier attempt already passed on. */
    size_t values_without_object; /* This and the next count from the latest object. */
    size_t recent_complaints;
} ObjectSink;

/* `head` is the list as far as it has been read. */
void sink_begin_list(ObjectSink *sink, const JsonScanner *head);
void sink_add_item(ObjectSink *sink, const JsonScanner *item, Position position);
/* Add a whole document: an object, a null, or a list whose items have already been added. */
void sink_add_document(ObjectSink *sink, const JsonScanner *document, Position position);
/* Forget a document that could not be read to its end. */
void sink_drop_document(ObjectSink *sink);
/* Forget a document that is about to be read again, without passing on its objects twice. */
void sink_repeat_document(ObjectSink *sink);

void sink_complain(ObjectSink *sink, const Fault *fault);
void sink_stop(ObjectSink *sink, Position position, const char *cause);
void sink_free(ObjectSink *sink);

#endif
