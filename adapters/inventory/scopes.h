/* Declares the choice between a few narrow list requests for a kind and one wide one. */
#ifndef ADAPTERS_INVENTORY_SCOPES_H
#define ADAPTERS_INVENTORY_SCOPES_H

#include "cluster/client.h"

/*
 * The lists that cover the needed objects of one kind. They go by name while the objects are few,
 * then by namespace while those are few, and then there is one list for the whole cluster. So the
 * number of requests is bounded, and a few registries never cost a list of everything.
 * Initialize it with {0}.
 */
typedef struct {
    json_t *names; /* Maps each namespace to a set of names. In both, "" stands for all. */
    size_t count;  /* The number of lists. */
} Scopes;

/* An empty namespace or name means all. */
void scopes_add(Scopes *scopes, const char *namespace, const char *name);
/* Whether they are one list of every object, which nothing can widen. */
bool scopes_cover_all(const Scopes *scopes);
/* Make each list, and stop at a failure. `kind` has a namespace unless it is cluster-scoped. */
Reply scopes_list(const Scopes *scopes, Client *client, Target kind, const ListHandler *handler,
                  Failure *failure);
void scopes_free(Scopes *scopes);

#endif
