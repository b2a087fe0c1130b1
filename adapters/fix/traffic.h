/* Patches that steer traffic, and so must not run ahead of the pods that are to take it. */
#ifndef ADAPTERS_TRAFFIC_H
#define ADAPTERS_TRAFFIC_H

#include "support/support.h"

/* Each argument is an entry of a report's "objects". */

bool steers_traffic(const json_t *object);
/* Whether patching `object` sends traffic to a label or a port that `workload` may still lack. */
bool runs_ahead_of(const json_t *object, const json_t *workload);

#endif
