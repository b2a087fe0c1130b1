/* Edits that are right alone, and wrong beside what else the object holds. */
#ifndef SPECDRIFT_SAFETY_H
#define SPECDRIFT_SAFETY_H

#include "compare/comparison.h"

/* Leave out what the server would refuse, and mark what unhooks a claim. */
void withhold_unsafe_edits(Comparison *comparison);
/* Whether a finding changes the pod template of a workload. */
bool restarts_pods(const Comparison *comparison, const Finding *finding);

#endif
