/* Running an embedder's comparator. */
#ifndef SPECDRIFT_EXPECTATIONS_H
#define SPECDRIFT_EXPECTATIONS_H

#include "compare/comparison.h"

/* The desired object, or null, with what the comparator in the options expects laid over it. */
Value with_expectations(Comparison *comparison, const json_t *resource, Value desired);

#endif
