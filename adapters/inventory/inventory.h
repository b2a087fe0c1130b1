/* Declares the set of objects that a run works on, whether they came from files or a cluster. */
#ifndef ADAPTERS_INVENTORY_INVENTORY_H
#define ADAPTERS_INVENTORY_INVENTORY_H

#include "catalog/recordings.h"
#include "cluster/client.h"
#include "inventory/selection.h"

typedef struct {
    const Catalog *catalog;
    Store *store;
    const char *context;   /* The kubeconfig context, or "" for files. */
    const char *namespace; /* The default for a resource that names none. May be NULL. */
    bool complete;         /* Whether an object that is not in the store is known not to exist. */
    json_t *unreadable_kinds; /* The kinds that could not be listed. May be NULL. */
    json_t *crds;       /* The catalog's CRDs and those found here, or NULL if none was found. */
    Store *autoscalers; /* Those that were listed apart from `store`. May be NULL. */
    bool may_lack_autoscalers; /* That list failed. */
    json_t *operators;         /* For inventory/operators.c. May be NULL. */
    Client *client;            /* For what only the server can tell. NULL for files. */
    /* If not NULL, it takes the place of what the catalog has, for whichever resource is checked.
     */
    const Recorded *recorded;
} Inventory;

void inventory_free(Inventory *inventory);

/* Every stored object of a kind that has a spec. The caller frees the items. */
Matches inventory_resources(const Inventory *inventory);
/* Whether a resource of an operator is selected. A cluster-scoped one is where its objects are. */
bool is_selected(const Selection *selection, const Operator *operator_, Identity resource);
/* Whether a resource with these owners is a part of another's recording, and is not audited alone.
 */
bool is_nested(const Catalog *catalog, const Operator *operator_, const OwnerReference *owners,
               size_t count);
/* The namespace of a resource that names none: that of -n, or else that of its objects. */
const char *namespace_for(const Inventory *inventory, Identity resource);
/* The library options for checking an operator's resources against this inventory. */
specdrift_options inventory_options(const Inventory *inventory, const Operator *operator_);

#endif
