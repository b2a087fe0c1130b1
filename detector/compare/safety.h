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
/* Whether the repair of a finding gives a workload's pods a new template. */
bool changes_pods(const Comparison *comparison, const Finding *finding);
/* Whether a workload rolls out a new template by itself: it is neither paused nor OnDelete. */
bool replaces_pods_at_once(const json_t *workload);

#endif
