/* Declares what a workload says of how its pods come to have its template. */
#ifndef SPECDRIFT_ROLLOUTS_H
#define SPECDRIFT_ROLLOUTS_H

#include "base/json.h"

/* Whether the status counts pods from an earlier template, or is older than the spec. */
bool may_run_old_pods(const json_t *workload);
/* Whether the controller has written a status, but not yet for the present spec. */
bool controller_lags(const json_t *workload);
/* How many pods an `updateStrategy` leaves on their old template. OnDelete leaves any number. */
int64_t pods_held_back(const json_t *strategy);
/* Whether a workload rolls out a new template by itself: it is not paused, nor holds all back. */
bool replaces_pods_at_once(const json_t *workload);

#endif
