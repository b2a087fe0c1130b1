/* Declares how an embedder's own comparator is run. */
#ifndef SPECDRIFT_EXPECTATIONS_H
#define SPECDRIFT_EXPECTATIONS_H

#include "compare/comparison.h"

/*
 * Runs the comparator in the options, if any, and merges what it expects into `desired`, which may
 * be a null value.
 */
Value with_expectations(Comparison *comparison, const json_t *resource, Value desired);

#endif
