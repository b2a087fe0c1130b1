/* Declares the check of an inventory's resources, whether they came from files or a cluster. */
#ifndef ADAPTERS_INSPECTION_H
#define ADAPTERS_INSPECTION_H

#include "inventory/gather.h"

/* The outcome of checking one resource. */
typedef struct {
    CheckInput input;
    json_t *unavailable; /* What the server has told of the patches. Both may be NULL. */
    json_t *server_version;
    specdrift_report *report; /* Holds secrets unmasked. NULL if nothing was compared. */
    json_t *entry;            /* The report as the user sees it: masked, and with health. */
    bool has_failed;
} Inspection;

/* Gather a resource's objects and check them. A failure gives an entry with the verdict "error". */
Inspection inspect(const Inventory *inventory, const Stored *resource);
void inspection_free(Inspection *inspection);
/* The options with which the resource was checked. */
specdrift_options inspection_options(const Inspection *inspection, const Inventory *inventory);

/* Check resources on several threads, and name on standard error those whose check failed. */
void inspect_all(const Inventory *inventory, Matches resources, Results *results);
/* Add a warning for each way in which an operator's CRD loses status writes. */
void inspect_crd(const Operator *operator_, const json_t *crd, const char *context,
                 Results *results);

/*
 * Make the entry that the user sees from a report: mask its secrets, and add the health of each of
 * `objects` that it names.
 */
json_t *entry_of_report(const Catalog *catalog, const specdrift_report *report,
                        const json_t *objects);
/* Make an entry without findings, for a resource that was not compared. */
json_t *entry_with_verdict(const Stored *resource, const char *verdict, const char *reason);
/*
 * Find a live object's entry in a report's "objects", or an entry's live object. Both return NULL
 * if there is none.
 */
json_t *entry_for_object(const json_t *report, ObjectName object);
json_t *object_for_entry(const json_t *objects, const json_t *entry);
/* Add an error if there are resources but none could be compared. `advice` ends its message. */
void require_comparison(Results *results, const char *advice);

#endif
