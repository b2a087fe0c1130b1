/* A target as a URL, and as words. */
#ifndef ADAPTERS_TARGET_H
#define ADAPTERS_TARGET_H

#include "cluster/client.h"

/* These add to a path, and fail on a name that would lead somewhere else. */
bool url_add_group_version(Buffer *url, const char *api_version, Failure *failure);
bool url_add_object(Buffer *url, const Target *target, Failure *failure);
/* With the target's selectors. */
bool url_add_collection(Buffer *url, const Target *target, Failure *failure);

/* Does nothing if the value is NULL or "". */
void url_add_parameter(Buffer *url, const char *name, const char *value);
void url_add_number(Buffer *url, const char *name, long value);

/* Such as `deployments.apps "web" in namespace "shop"`. */
char *target_describe(const Target *target);

#endif
