/* Whether two values mean the same to Kubernetes, however they are spelt. */
#ifndef SPECDRIFT_EQUALITY_H
#define SPECDRIFT_EQUALITY_H

#include "base/quantity.h"
#include "compare/comparison.h"

/* From the best to the worst. */
typedef enum { SAME, UNSURE, DIFFERENT } Equality;

/* Of the desired and live values at a place, taken whole. */
Equality equality_at(Comparison *comparison, const Place *place);
/* Whether the live value is what the server would hold if nothing were said of the place. */
bool is_at_default(Comparison *comparison, const Place *place);
/* Whether both are the very same scalar, as most are. They then need no comparator. */
bool is_spelled_alike(const Value *desired, const json_t *live);
/* Whether the server would drop this desired value as empty. */
bool is_dropped(const Place *place, Value value);
/* The first live item that is not different from `item` and not yet `taken`, or NOWHERE. */
size_t find_same_item(Comparison *comparison, const Place *list, const Value *item,
                      const bool *taken);

/* Which of a struct's alternatives each side has. NULL if none, or if that is not known. */
const char *desired_choice(const Place *place);
const char *live_choice(const Place *place);

bool quantity_of(Pool *pool, Value value, Quantity *quantity);

#endif
