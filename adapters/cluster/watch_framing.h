/*
 * Cuts a watch's stream into events, one a line. It parses no object, so one that jansson cannot
 * read does not block those behind it.
 */
#ifndef ADAPTERS_WATCH_FRAMING_H
#define ADAPTERS_WATCH_FRAMING_H

#include "manifest/json_scanner.h"

typedef enum { EVENT_CHANGED, EVENT_DELETED, EVENT_BOOKMARK, EVENT_ERROR } WatchEventType;

/* It lasts only for the call. */
typedef struct {
    WatchEventType type;
    const char *object; /* JSON text: a Status for an error. */
    size_t length;
    const char *version; /* The object's resourceVersion, or "". */
} WatchEvent;

typedef struct {
    bool (*handle)(const WatchEvent *event, void *context, Failure *failure);
    void *context;
    Buffer line; /* The start of an unfinished event. */
    JsonScanner scanner;
} WatchFraming;

/* Pieces may end anywhere. */
bool watch_framing_feed(WatchFraming *framing, const char *bytes, size_t length, Failure *failure);
void watch_framing_free(WatchFraming *framing);

#endif
