/* Text with holes in it, and text that is JSON. */
#ifndef SPECDRIFT_PATTERN_H
#define SPECDRIFT_PATTERN_H

#include "compare/equality.h"

/* A hole matches any text. A match through an unknown hole is unsure. */
Equality pattern_equality(Pool *pool, Value desired, Value live);
/* The text with each hole's stand-in. `*doubt` is set if a hole has none. */
Value pattern_fill(Pool *pool, Value pattern, const char **doubt);

#endif
