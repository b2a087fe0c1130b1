/* Declares the rule that a patch carries out all that a field decides in an object, or none of it.
 */
#ifndef SPECDRIFT_PARTIAL_CHANGES_H
#define SPECDRIFT_PARTIAL_CHANGES_H

#include "compare/comparison.h"

/*
 * Withholds each finding that shares a field of the resource with a place that is unchecked or that
 * has no patch. That can leave further fields half done, so call it until nothing changes.
 */
void withhold_partial_changes(Comparison *comparison);

#endif
