/* Declares which resources the user asked about. */
#ifndef ADAPTERS_INVENTORY_SELECTION_H
#define ADAPTERS_INVENTORY_SELECTION_H

#include "report/results.h"
#include "store/store.h"
#include "support/words.h"

/* A member that is NULL or empty excludes nothing. */
typedef struct {
    const char *namespace;
    bool all_namespaces;
    const char *selector;
    Words names; /* Each is NAME, or KIND/NAME as kubectl takes it. */
    Words excluded_namespaces;
    /* Gives a kind its plural and its short names. For files it has only the specs' kinds. */
    const json_t *discovery;
} Selection;

/*
 * Whether the names and the namespaces select a resource; labels are left to the server. A resource
 * that names no namespace may be in any.
 */
bool selection_includes(const Selection *selection, Identity resource);
/* The name that all the selected resources have, or NULL if they may have several. */
const char *selection_only_name(const Selection *selection);
/* Add an error for each name that no resource has. `prefix` and `where` go into its message. */
void require_names(const Selection *selection, Matches resources, const char *prefix,
                   const char *where, Results *results);
/* Whether one of the selection's names is that of a resource. */
bool is_name_of(const Selection *selection, const char *name, Identity resource);

/* The entry of a discovery that the KIND or KIND.GROUP of an operand names, or NULL. */
const json_t *served_kind_named(const json_t *discovery, const char *operand);

#endif
