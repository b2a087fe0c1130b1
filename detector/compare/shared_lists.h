/* Declares the care that is taken before a custom kind's list is replaced whole. */
#ifndef SPECDRIFT_SHARED_LISTS_H
#define SPECDRIFT_SHARED_LISTS_H

#include "compare/comparison.h"

/* Withholds the patch of a finding on a list if it may erase another's item. Accepts NULL. */
void protect_others_items(Comparison *comparison, Finding *finding);
/* Whether a list's items differ only by fields that a CRD which we lack may have filled in. */
bool may_differ_by_defaults(Comparison *comparison, const Place *list);

#endif
