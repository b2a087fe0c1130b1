/* Declares the checks for edits that are right alone but conflict with the rest of the object. */
#ifndef SPECDRIFT_SAFETY_H
#define SPECDRIFT_SAFETY_H

#include "compare/comparison.h"

/* Withholds edits that the server would refuse, and marks those that detach a volume claim. */
void withhold_unsafe_edits(Comparison *comparison);
/* Whether a finding changes the pod template of a workload. */
bool restarts_pods(const Comparison *comparison, const Finding *finding);

#endif
