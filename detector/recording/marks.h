/*
 * Declares the marks that stand in a recording for what it cannot know. A mark gives its reason, as
 * in "((unchecked: it is secret))", and may be a whole value or a part of a text.
 */
#ifndef SPECDRIFT_RECORDING_MARKS_H
#define SPECDRIFT_RECORDING_MARKS_H

#include "expression/value.h"

#define MARK_START "((unchecked: "
#define MARK_END "))"
#define MARK_OF(reason) MARK_START reason MARK_END

#define VARIES MARK_OF("it differs from run to run")
#define HISTORY MARK_OF("it records history")
#define SECRET MARK_OF("it is secret")
#define SECRET_FROM(path) MARK_OF("it is secret, and copied from " path)

/* The desired object that a recorded one stands for: each mark becomes an unknown value. */
Value value_from_recorded(Pool *pool, const json_t *recorded);
/* A copy with the marks cut out of every text. */
json_t *without_marks(Pool *pool, const json_t *recorded);

#endif
