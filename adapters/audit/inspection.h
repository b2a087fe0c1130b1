/* Declares the check of an inventory's resources, whether they came from files or a cluster. */
#ifndef ADAPTERS_INSPECTION_H
#define ADAPTERS_INSPECTION_H

#include "inventory/gather.h"

/* The outcome of checking one resource. */
typedef struct {
    CheckInput input;
    json_t *unavailable; /* What the server has told of the patches. Both may be NULL. */
    json_t *server_version;
    Report *report; /* Its secrets are masked only when it is written out. */
    /* The same, or if the server has shown that it keeps some places, the report that heeds those.
     */
    Report *shown;
    json_t *admitted; /* Those places. May be NULL. */
    bool is_checked;  /* If false, the report has only a verdict and a reason. */
    bool has_failed;
} Inspection;

/* Gather a resource's objects and check them. A failure gives a report with the verdict "error". */
Inspection inspect(const Inventory *inventory, const Stored *resource);
/* An inspection that has only this report, which it takes over. */
Inspection inspection_of(Report *report);
/* Check the same objects again, with the places in `admitted`, and make that the report to show. */
void inspect_with_admitted(Inspection *inspection, const Inventory *inventory);
void inspection_free(Inspection *inspection);
/* The options with which the resource was checked. */
specdrift_options inspection_options(const Inspection *inspection, const Inventory *inventory);

/* Check resources on several threads, and name on standard error those whose check failed. */
void inspect_all(const Inventory *inventory, Matches resources, Results *results);
/* Add a warning for each way in which an operator's CRD loses status writes. */
void inspect_crd(const Operator *operator_, const json_t *crd, const char *context,
                 Results *results);

/* Give a report the context, and the health of each of `objects` that it names. */
void complete_report(Report *report, const Inventory *inventory, const json_t *objects);
/* The object of this name in an array of live ones, or NULL. */
json_t *find_object(const json_t *objects, Identity name);
/* Add an error if there are resources but none could be compared. `advice` ends its message. */
void require_comparison(Results *results, const char *advice);

#endif
