/* Declares the few changes that the server allows in a Pod's spec, and in a Job's pod template. */
#ifndef SPECDRIFT_POD_UPDATES_H
#define SPECDRIFT_POD_UPDATES_H

#include "compare/comparison.h"

/* Reports a difference that a Pod can take in place. For any other, does nothing and gives false.
 */
bool compare_pod_update(Comparison *comparison, const Place *place);

/* Whether the state of a Job lets a field change that is otherwise immutable. */
bool may_change_in_job(const Comparison *comparison, const Finding *finding);

#endif
