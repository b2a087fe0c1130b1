/* Makes jansson's allocations, and so the library's, fail one at a time. */
#ifndef TESTS_ALLOCATIONS_H
#define TESTS_ALLOCATIONS_H

#include "specdrift.h"

/* The call under test. It must free whatever it allocates. */
typedef specdrift_status (*Attempt)(const void *context, specdrift_error *error);

/*
 * Each failure must give SPECDRIFT_NO_MEMORY, and nothing may leak. With `stays_out`, later
 * allocations fail too: jansson's parser is safe only then.
 */
void fail_each_allocation(Attempt attempt, const void *context, bool stays_out);

#endif
