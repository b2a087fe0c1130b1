/*
 * Splits a watch's stream into events, one for each line. It leaves the objects as text, so one
 * that jansson cannot parse does not block the events after it.
 */
#ifndef ADAPTERS_WATCH_FRAMING_H
#define ADAPTERS_WATCH_FRAMING_H

#include "manifest/json_scanner.h"

typedef enum { EVENT_CHANGED, EVENT_DELETED, EVENT_BOOKMARK, EVENT_ERROR } WatchEventType;

/* An event's pointers are valid only during the call to the handler. */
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

/* Feed the next bytes of the stream, which may end in the middle of an event. */
bool watch_framing_feed(WatchFraming *framing, const char *bytes, size_t length, Failure *failure);
void watch_framing_free(WatchFraming *framing);

#endif
