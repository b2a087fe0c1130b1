/* Declares how the findings whose repair would lose data, or leave it behind, are marked. */
#ifndef SPECDRIFT_DATA_LOSS_H
#define SPECDRIFT_DATA_LOSS_H

#include "compare/comparison.h"

/* Gives each such finding its `data_loss`, by kinds/data.h and by the comparison's `data`. */
void mark_data_loss(Comparison *comparison);
/* Whether the caller consents to a loss of this object's data. */
bool allows_data_loss(const Comparison *comparison);
/*
 * Without that consent, keeps the loss out of the patch, so that an unrelated change can still go
 * out. It does nothing if no such change is left.
 */
void leave_out_data_loss(Comparison *comparison);

#define NEEDS_CONSENT "it could lose data; --allow-data-loss permits that"

#endif
