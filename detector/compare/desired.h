/* Preparing a desired object for comparison, and turning parts of it back into JSON. */
#ifndef SPECDRIFT_DESIRED_H
#define SPECDRIFT_DESIRED_H

#include "compare/comparison.h"

/*
 * The desired value at a place, with its types checked, numbers in text fields made text, images
 * rewritten and each key of a keyed list once. An error in it fails the pool.
 */
Value desired_conform(Comparison *comparison, const Place *place);

typedef struct {
    json_t *json;      /* Without what is absent or unknown. */
    const char *doubt; /* Why part of it is unknown; NULL if none is. */
} Rendering;

Rendering desired_json(Comparison *comparison, const Place *place);
/* The same, with a note for each unknown part. */
Rendering desired_json_noted(Comparison *comparison, const Place *place);

/* Whether the member is there, and is neither absent nor "". */
bool states_member(Value map, const char *key);
/* What a shape asks for, such as "a string", if a value of this kind will not do; else NULL. */
const char *shape_mismatch(const Shape *shape, int kind);

#endif
