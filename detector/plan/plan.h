/* Declares the repair plan: the order in which a report's objects can safely be put right. */
#ifndef SPECDRIFT_PLAN_H
#define SPECDRIFT_PLAN_H

#include "plan/step.h"

/* A step for each of a report's objects, whether or not there is anything to do. */
Step *plan_steps(Pool *pool, Comparison *const *comparisons, size_t count);
/* The steps that have something to do, in their order. `obstacle`, unless NULL, withholds them all.
 */
ReportSteps plan_build(Pool *pool, Step *steps, size_t count, const char *obstacle);

#endif
