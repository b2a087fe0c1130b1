/* Declares how patches are planned and applied to a cluster. */
#ifndef ADAPTERS_FIX_H
#define ADAPTERS_FIX_H

#include "audit/clusters.h"

typedef struct FixOptions {
    bool dry_run;
    bool allow_data_loss;
    bool approved_in_advance; /* If false, a patch may not do more than the plan said. */
    double settle;
} FixOptions;

bool has_patch(const json_t *object_entry);
/*
 * The reason why an object's patch must not be sent, or NULL. `report` holds the object's entry.
 * `cleared` is an array of the entries whose patches have been accepted or are planned.
 */
const char *reason_to_withhold(const json_t *report, const json_t *object_entry,
                               const json_t *cleared, const FixOptions *options);
/*
 * A new array of a report's "objects". Services and NetworkPolicies come last, because their
 * patches may have to wait for a workload's.
 */
json_t *in_patching_order(const json_t *report);
/* Send an object's patch. The entry must come from a report whose secrets are not masked. */
Reply send_patch(const Cluster *cluster, const json_t *object_entry, bool dry_run,
                 Failure *failure);
/* Ask whether the server still has this generation of the resource. Returns REPLY_STALE if not. */
Reply confirm_resource(const Cluster *cluster, const json_t *resource, Failure *failure);
/* The field manager that wrote the object last, not counting specdrift. */
const char *last_other_writer(const json_t *object_entry, const json_t *live);
/* Whether two entries for one object have a finding with the same path and expected value. */
bool shares_finding(const json_t *before, const json_t *after);
/* Record what became of an object's patch. `message` gives the reason, and may be NULL. */
void set_outcome(json_t *object_entry, const char *outcome, const char *message);

typedef struct {
    size_t patches;
    size_t restarts;
} Plan;

/* Give each drifted object in the results the outcome "planned" or "withheld". */
Plan fix_plan(Results *results, const FixOptions *options);
/* Withhold the planned patches. */
void fix_cancel(Results *results);
/* Send the planned patches, wait, read back, and record what became of each. */
void fix_apply(const Clusters *clusters, Results *results, const FixOptions *options);

#endif
