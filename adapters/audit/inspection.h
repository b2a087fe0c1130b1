/* Checking the resources in a store, wherever its objects came from. */
#ifndef ADAPTERS_INSPECTION_H
#define ADAPTERS_INSPECTION_H

#include "catalog/catalog.h"
#include "report/results.h"

typedef struct {
    const Catalog *catalog;
    Store *store;
    const char *context;   /* "" for files. */
    const char *namespace; /* For a resource that names none; may be NULL. */
    bool complete;
    json_t *unreadable_kinds; /* May be NULL. */
    JsonMemo *memo;           /* May be NULL. With one, the inventory serves one thread. */
} Inventory;

/* One resource with its objects, and what the library made of them. */
typedef struct {
    const Operator *operator_;
    json_t *resource;
    json_t *needs;
    json_t *objects;
    Matches sources;          /* Where each of the objects came from. */
    specdrift_report *report; /* Not masked. NULL after a failure. */
    json_t *entry;            /* For the user: masked, and with health. */
} Inspection;

/* Parse a resource and gather its objects. */
bool inspection_gather(Inspection *inspection, const Inventory *inventory, const Stored *resource,
                       Failure *failure);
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
/* What an entry of specdrift_needs() or of a report names. An unset name is NULL. */
ObjectName name_in(const json_t *entry);

#endif
