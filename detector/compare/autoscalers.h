/* Declares how patches treat the replicas of a workload that an autoscaler holds. */
#ifndef SPECDRIFT_AUTOSCALERS_H
#define SPECDRIFT_AUTOSCALERS_H

#include "compare/comparison.h"

/*
 * Whether the place is a count that was scaled but has no manager. The server records none for a
 * scale to zero, since a Scale object leaves a zero out.
 */
bool is_scaled_without_manager(Comparison *comparison, const Place *place);
/* Withholds the finding on held replicas, and makes it a note unless the resource sets them. */
void leave_replicas_to_autoscaler(Comparison *comparison);

#endif
