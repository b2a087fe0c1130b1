/* Declares the set of objects that a run works on, whether they came from files or a cluster. */
#ifndef ADAPTERS_INVENTORY_INVENTORY_H
#define ADAPTERS_INVENTORY_INVENTORY_H

#include "catalog/catalog.h"
#include "report/results.h"
#include "support/words.h"

typedef struct {
    const Catalog *catalog;
    Store *store;
    const char *context;   /* The kubeconfig context, or "" for files. */
    const char *namespace; /* The default for a resource that names none. May be NULL. */
    bool complete;         /* Whether an object that is not in the store is known not to exist. */
    json_t *unreadable_kinds; /* The kinds that could not be listed. May be NULL. */
    json_t *crds; /* The catalog's CRDs and those found here, or NULL if none was found. */
    const Store *autoscalers; /* Those that were listed apart from `store`. May be NULL. */
} Inventory;

/* Which resources the user asked about. A member that is NULL or empty excludes nothing. */
typedef struct {
    const char *namespace;
    bool all_namespaces;
    const char *selector;
    Words names;
} Selection;

/* Every stored object of a kind that has a spec. The caller frees the items. */
Matches inventory_resources(const Inventory *inventory);
/* Add an error for each name that no resource has. `prefix` and `where` go into its message. */
void require_names(Words names, Matches resources, const char *prefix, const char *where,
                   Results *results);
/* The object that an entry of specdrift_needs() or of a report names. The name may be NULL. */
ObjectName name_in(const json_t *entry);
/* The library options for checking an operator's resources against this inventory. */
specdrift_options inventory_options(const Inventory *inventory, const Operator *operator_);

#endif
