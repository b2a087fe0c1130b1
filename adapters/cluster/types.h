/* What a request is about and how it ended, as the client and its parts both see it. */
#ifndef ADAPTERS_TYPES_H
#define ADAPTERS_TYPES_H

#include <stdbool.h>

/*
 * What a request is about: a collection, or one object if `name` is set. Optional members are NULL
 * or "".
 */
typedef struct {
    const char *api_version;
    const char *kind;
    const char *plural;
    const char *namespace;
    const char *name; /* A list or a watch turns it into a field selector. */
    const char *label_selector;
    bool metadata_only;
} Target;

typedef enum {
    REPLY_OK,
    REPLY_NOT_FOUND,
    REPLY_FORBIDDEN, /* The message names the right that is needed. */
    REPLY_STALE,     /* A patch's "test" failed, or the resourceVersion has expired. */
    REPLY_REFUSED,   /* The server rejected the request. The message never quotes the object. */
    REPLY_FAILED,    /* Unreachable, unauthorised or broken, after any retries. */
    REPLY_UNKNOWN,   /* A write got no clear answer, so it may or may not have been stored. */
} Reply;

#endif
