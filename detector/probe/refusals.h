/* Declares how a refusal leads to better values for a field. */
#ifndef SPECDRIFT_PROBE_REFUSALS_H
#define SPECDRIFT_PROBE_REFUSALS_H

#include <jansson.h>

/*
 * A new array of values in place of one that was refused, made from the words or the limits that
 * the message names. It is empty if there are none, and NULL without memory.
 */
json_t *values_from_refusal(const char *message, const json_t *refused);

#endif
