/* Declares how the patches for an audit's results are planned and applied to a cluster. */
#ifndef ADAPTERS_FIX_H
#define ADAPTERS_FIX_H

#include "audit/clusters.h"

typedef struct FixOptions {
    bool dry_run;
    bool approved_in_advance; /* If false, a patch may not do more than the plan said. */
    double settle;
    double wait;             /* How long to follow the rollouts. Negative not to follow them. */
    const atomic_bool *stop; /* Once true, no more patches are sent. */
} FixOptions;

typedef struct {
    size_t patches;
    size_t restarts;
    size_t overrides; /* How many of the patches undo a hand edit. */
} PatchCounts;

/* Give each drifted object in the results the outcome "planned" or "withheld". */
PatchCounts fix_plan(Results *results);
/* Withhold the planned patches. */
void fix_cancel(Results *results);
/*
 * Send the planned patches, wait, read back, and record what became of each. Returns false if a
 * rollout that it followed has failed or has not finished.
 */
bool fix_apply(const Clusters *clusters, Results *results, const FixOptions *options);

#endif
