/* Declares the tests of whether two values mean the same to Kubernetes. */
#ifndef SPECDRIFT_EQUALITY_H
#define SPECDRIFT_EQUALITY_H

#include "base/quantity.h"
#include "compare/comparison.h"

/* These are ordered, so the result for a whole is the greatest result of its parts. */
typedef enum { SAME, UNSURE, DIFFERENT } Equality;

/* Compares the desired and live values at a place, with all that is in them. It reports nothing. */
Equality equality_at(Comparison *comparison, const Place *place);
/* Whether the live value is what the server would store if the field were left out. */
bool is_at_default(Comparison *comparison, const Place *place);
/* Whether both are exactly the same scalar. Most are, and they then need no comparator. */
bool is_identical_scalar(const Value *desired, const json_t *live);
/* Whether the server would drop this desired value as empty. */
bool is_dropped(const Place *place, Value value);
/* Counts one step of a search through a list, and fails the call if there are too many. */
void count_search(Comparison *comparison, const Place *list);
/* Finds the first live item that may equal `item` and is not yet `taken`; else NOWHERE. */
size_t find_same_item(Comparison *comparison, const Place *list, const Value *item,
                      const bool *taken);

/* These give the FIELD_CHOICE that each side sets, or NULL if it is none or unknown. */
const char *desired_choice(const Place *place);
const char *live_choice(const Place *place);

bool quantity_of(Pool *pool, Value value, Quantity *quantity);
/* Whether both are quantities, and the first is less. */
bool is_less_quantity(Pool *pool, Value a, Value b);

#endif
