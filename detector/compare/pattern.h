/* Declares the comparison of text that has wildcards in it, or that holds JSON. */
#ifndef SPECDRIFT_PATTERN_H
#define SPECDRIFT_PATTERN_H

#include "compare/equality.h"

/* A part that is "any" or unknown matches any text. With an unknown part, a match is UNSURE. */
Equality pattern_equality(Pool *pool, Value desired, Value live);
/* Gives the text with each wildcard's stand-in value. Sets `*unknown_reason` if one has none. */
Value pattern_fill(Pool *pool, Value pattern, const char **unknown_reason);

#endif
