/* Declares how patches treat values that somebody set by hand. */
#ifndef SPECDRIFT_HAND_EDITS_H
#define SPECDRIFT_HAND_EDITS_H

#include "compare/comparison.h"

/* Whether somebody other than the operator wrote the live value, where the resource sets none. */
bool is_hand_edit(Comparison *comparison, const Finding *finding);
/* With the option keep_overrides, withholds the findings that are hand edits. */
void keep_hand_edits(Comparison *comparison);

#endif
