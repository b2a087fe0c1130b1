/* Declares the checks that keep a patch from sending traffic to pods that can't take it yet. */
#ifndef ADAPTERS_TRAFFIC_H
#define ADAPTERS_TRAFFIC_H

#include "support/support.h"

/* Each argument is an entry of a report's "objects". */

bool steers_traffic(const json_t *object);
/* Whether patching `object` sends traffic to a label or a port that `workload` may still lack. */
bool runs_ahead_of(const json_t *object, const json_t *workload);

#endif
