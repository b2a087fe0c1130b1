/* Declares the comparison of one object for a caller that has other live objects at hand. */
#ifndef SPECDRIFT_COMPARE_H
#define SPECDRIFT_COMPARE_H

#include "specdrift.h"

/* Like specdrift_compare(). The array `neighbours` may hold the claims of a StatefulSet. */
specdrift_status compare_beside(specdrift_report **out, const json_t *desired, const json_t *live,
                                const json_t *neighbours, const specdrift_options *options,
                                specdrift_error *error);

#endif
