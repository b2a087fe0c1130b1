/* Reads only the metadata of objects, so that a Secret's data never leaves the server. */
#ifndef ADAPTERS_METADATA_ONLY_H
#define ADAPTERS_METADATA_ONLY_H

#include "cluster/types.h"
#include "manifest/list_stream.h"

/* The Accept header for a target's single objects, and for its lists. */
const char *accept_for_object(const Target *target);
const char *accept_for_list(const Target *target);

/* A new object with the target's apiVersion and kind, which shares the metadata of `object`. */
json_t *metadata_only_view(const Target *target, json_t *object);

/* Hand an object to a handler, in the form that the target asks for. */
bool deliver_object(const Target *target, const RawObject *object, ObjectHandler handle,
                    void *context, Failure *failure);

#endif
