/*
 * Takes the documents and list items that a reader has found, in YAML or in JSON, and hands them
 * on as objects: with the type that their list lends them and, if they are from a file, checked.
 */
#ifndef ADAPTERS_DELIVERY_H
#define ADAPTERS_DELIVERY_H

#include "manifest/json_scanner.h"
#include "manifest/manifest.h"

typedef struct {
    /* Set by the caller; the rest starts from zero. */
    const char *file;
    ManifestReader reader; /* With nobody to complain to, the first fault stops the reading. */
    const char *default_api_version;
    const char *default_kind;

    size_t objects;
    size_t complaints;
    bool stopped;
    bool refused;    /* It was the handler that stopped it. */
    Failure failure; /* Why it stopped. */
    Position latest; /* Of the latest object handed over. */
    json_t *list_metadata;

    char *lent_api_version;
    char *lent_kind;
    Buffer waiting;          /* Items that need the kind of their list, which comes after them. */
    size_t outcomes;         /* Objects and faults in this document. */
    size_t outcomes_to_skip; /* Those that an earlier try at this document passed on. */
    size_t fruitless_values; /* Since the latest object, as is the next. */
    size_t recent_complaints;
} Delivery;

/* `head` is the list as far as it has been read. */
void delivery_begin_list(Delivery *delivery, const JsonScanner *head);
void delivery_add_item(Delivery *delivery, const JsonScanner *item, Position position);
/* An object, a null, or a list whose items were added already. */
void delivery_add_document(Delivery *delivery, const JsonScanner *document, Position position);
/* Forget a document that could not be read to its end. */
void delivery_drop_document(Delivery *delivery);
/* The same, when it is about to be read again from its start. */
void delivery_repeat_document(Delivery *delivery);

void delivery_complain(Delivery *delivery, const Fault *fault);
void delivery_stop(Delivery *delivery, Position position, const char *cause);
void delivery_free(Delivery *delivery);

#endif
