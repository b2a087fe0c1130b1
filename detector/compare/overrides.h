/* Declares how patches treat values that others set on purpose: autoscalers and hand edits. */
#ifndef SPECDRIFT_OVERRIDES_H
#define SPECDRIFT_OVERRIDES_H

#include "compare/comparison.h"

/* Whether another manager wrote the live value, where the resource asks for nothing. */
bool is_hand_edit(Comparison *comparison, const Finding *finding);
/* Leaves replicas to their autoscaler and, with the option keep_overrides, hand edits alone. */
void respect_overrides(Comparison *comparison);

#endif
