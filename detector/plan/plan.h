/* Declares the repair plan: the order in which a report's objects can safely be put right. */
#ifndef SPECDRIFT_PLAN_H
#define SPECDRIFT_PLAN_H

#include "compare/comparison.h"

/* Gives the "plan" of docs/reports.md. There is one comparison for each of the report's objects. */
json_t *plan_build(Pool *pool, Comparison *const *comparisons, size_t count);

#endif
