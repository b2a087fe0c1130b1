/* Declares the checks for edits that are right alone but conflict with the rest of the object. */
#ifndef SPECDRIFT_SAFETY_H
#define SPECDRIFT_SAFETY_H

#include "compare/comparison.h"

/*
 * Withholds the edits that the server or a kubelet would refuse, or that undo an override which is
 * to be kept. Marks those that detach a volume claim.
 */
void withhold_unsafe_edits(Comparison *comparison);
/* Withholds every edit if the object belongs to another resource of the owner's kind. */
void withhold_if_rivals(Comparison *comparison, const json_t *owner);
/* Whether a finding changes the pod template of a workload. */
bool restarts_pods(const Comparison *comparison, const Finding *finding);

#endif
