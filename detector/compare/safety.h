/* Declares the checks for edits that are right alone but conflict with the rest of the object. */
#ifndef SPECDRIFT_SAFETY_H
#define SPECDRIFT_SAFETY_H

#include "compare/comparison.h"

/*
 * Withholds the edits that the server or a kubelet would refuse, that undo an override which is to
 * be kept, or that carry out only part of what a field decides.
 */
void withhold_unsafe_edits(Comparison *comparison);
/* Withholds every edit if the object belongs to another resource of the owner's kind. */
void withhold_if_rivals(Comparison *comparison, const json_t *owner);
/* Whether the repair of a finding gives a workload's pods a new or a pending template. */
bool changes_pods(const Comparison *comparison, const Finding *finding);
/* Whether it moves a StatefulSet's first ordinal, which replaces pods under any strategy. */
bool renumbers_pods(const Comparison *comparison, const Finding *finding);

#endif
