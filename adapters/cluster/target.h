/* Builds the URL of a Target, and its description for messages. */
#ifndef ADAPTERS_TARGET_H
#define ADAPTERS_TARGET_H

#include "cluster/types.h"
#include "support/support.h"

/* These append to a URL's path. They fail on a name, such as "..", that would change the route. */
bool url_add_group_version(Buffer *url, const char *api_version, Failure *failure);
bool url_add_object(Buffer *url, const Target *target, Failure *failure);
/* This one adds the target's field and label selectors too. */
bool url_add_collection(Buffer *url, const Target *target, Failure *failure);

/* Does nothing if the value is NULL or "". */
void url_add_parameter(Buffer *url, const char *name, const char *value);
void url_add_number(Buffer *url, const char *name, long value);

/* Such as `deployments.apps "web" in namespace "shop"`. */
char *target_describe(const Target *target);

#endif
