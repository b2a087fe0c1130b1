/* Checking the resources in a store, wherever its objects came from. */
#ifndef ADAPTERS_INSPECTION_H
#define ADAPTERS_INSPECTION_H

#include "inventory/gather.h"

/* The outcome of checking one resource. */
typedef struct {
    CheckInput input;
    specdrift_report *report; /* Not masked. NULL after a failure. */
    json_t *entry;            /* For the user: masked, and with health. */
} Inspection;

/* Gather and check. A failure gives an entry with the verdict "error". */
Inspection inspect(const Inventory *inventory, const Stored *resource);
void inspection_free(Inspection *inspection);

/* Check many, on several threads, and say on standard error which could not be judged. */
void inspect_all(const Inventory *inventory, Matches resources, Results *results);
/* Add a warning for each way in which an operator's CRD loses status writes. */
void inspect_crd(const Operator *operator_, const json_t *crd, const char *context,
                 Results *results);

/* A report as the user is to see it, with the health of those of `objects` that it names. */
json_t *entry_of_report(const Catalog *catalog, const specdrift_report *report,
                        const json_t *objects);
json_t *entry_with_verdict(const Stored *resource, const char *verdict, const char *reason);
/* The entry of a report's "objects" for a live object; or the other way round. NULL if none. */
json_t *entry_for_object(const json_t *report, ObjectName object);
json_t *object_for_entry(const json_t *objects, const json_t *entry);
/* Add an error if there are resources but none could be compared. `advice` ends its message. */
void require_comparison(Results *results, const char *advice);

#endif
