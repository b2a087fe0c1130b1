/* Declares how a desired object is prepared for comparison and turned back into JSON. */
#ifndef SPECDRIFT_DESIRED_H
#define SPECDRIFT_DESIRED_H

#include "compare/comparison.h"

/*
 * Gives the desired value at a place, ready to compare: types are checked, numbers in text fields
 * become text, images are rewritten for mirrors, and repeated keys in a keyed list are merged. An
 * error in the value fails the call.
 */
Value desired_conform(Comparison *comparison, const Place *place);

typedef struct {
    json_t *json;               /* It leaves out whatever is absent or unknown. */
    const char *unknown_reason; /* Why part of it is unknown; NULL if none is. */
} Rendering;

Rendering desired_json(Comparison *comparison, const Place *place);
/* The same, with a note for each unknown part. */
Rendering desired_json_noted(Comparison *comparison, const Place *place);

/* Whether the member is there, and is neither absent nor "". */
bool states_member(Value map, const char *key);
/*
 * Gives what the shape needs, such as "a string", if a value of this kind does not fit; else NULL.
 */
const char *shape_mismatch(const Shape *shape, int kind);

#endif
