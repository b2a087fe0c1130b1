/* Declares how to tell that two addresses lead to the same data. */
#ifndef SPECDRIFT_STORES_H
#define SPECDRIFT_STORES_H

#include "base/json.h"

/*
 * Whether both are lists of servers that have one in common, or URLs that differ only in such a
 * list, in the password, or in options that tune the connection. Either may be NULL.
 */
bool is_same_store(Pool *pool, const char *a, const char *b);

#endif
