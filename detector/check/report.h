/* Building the report on one resource. */
#ifndef SPECDRIFT_REPORT_H
#define SPECDRIFT_REPORT_H

#include "compare/comparison.h"

typedef struct {
    Judge judge;
    json_t *json;
    json_t *notes;
    json_t *objects;
    size_t compared; /* Objects of which something is known. */
    size_t unseen;
    bool needs_updating;
} Draft;

/* Gives the options, or the defaults for NULL. */
const specdrift_options *checked_options(Pool *pool, const specdrift_options *options);

Draft *draft_new(Pool *pool, const json_t *resource, const specdrift_options *options);
/* Each adds an entry to "objects". */
void draft_add_compared(Draft *draft, Comparison *comparison, bool restart_loses_data);
void draft_add_missing(Draft *draft, Identity identity, const Trace *because);
void draft_add_left_over(Draft *draft, const json_t *live, const Trace *because);
void draft_add_noted(Draft *draft, Identity identity, const char *type, const char *message);
/* With a NULL verdict, the objects decide it. */
void draft_conclude(Draft *draft, const char *verdict, const char *reason);

typedef Draft *(*DraftJob)(Pool *pool, const void *context);
specdrift_status report_run(specdrift_report **out, DraftJob job, const void *context,
                            specdrift_error *error);
json_t *mask_report(Pool *pool, const json_t *report, const json_t *secrets);

#endif
