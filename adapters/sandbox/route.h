/* What the path of a request to the Kubernetes API refers to. */
#ifndef ADAPTERS_SANDBOX_ROUTE_H
#define ADAPTERS_SANDBOX_ROUTE_H

#include "support/support.h"

/* A part that the path lacks is "". A name is still percent-encoded. */
typedef struct {
    char api_version[320];
    char resource[320]; /* The plural and the group, as in "deployments.apps" or "services.". */
    char plural[64];
    char kind[64]; /* It is not in the path. Only the proxy fills it in. */
    char namespace[64];
    char name[768];
    char subresource[64];
    char label_selector[512];
    char selected_name[256]; /* The one name that a list's field selector allows. */
    bool is_discovery;
    bool is_watch;
    bool is_dry_run;
    bool has_selector;
} Route;

Route route_parse(const char *path);
/* The path of the route's collection, or with a name that of one object. It encodes the name. */
char *route_path(const Route *route, const char *name);

#endif
