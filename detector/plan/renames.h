/* Declares the care that is taken when a workload is replaced by one of another name. */
#ifndef SPECDRIFT_RENAMES_H
#define SPECDRIFT_RENAMES_H

#include "plan/step.h"

/*
 * Marks the creation of a workload as a loss of data if it replaces one whose claim it does not
 * use. Without consent, nothing is then created or deleted, so that the old objects keep serving.
 */
void guard_data_in_renames(Step *steps, size_t count);

#endif
