/* Declares the basis of a difference: why the desired object says what it says there. */
#ifndef SPECDRIFT_BASIS_H
#define SPECDRIFT_BASIS_H

#include "compare/comparison.h"

/* Whether a place that differs is a constant, a default, or something the resource asks for. */
Basis basis_of(Comparison *comparison, const Place *place);
/* Whether the desired value of a place that differs comes from a field that the resource sets. */
bool is_set_by_resource(Comparison *comparison, const Place *place);
/* Whether releases differ at this place, while it is not known which one runs. */
bool rests_on_guessed_release(Comparison *comparison, const Place *place);
/* The trace of a desired list, without those of its items. NULL for any other place. */
const Trace *choice_of_list(const Place *place);
/* Whether a live list has a flag that the spec would write for no resource. */
bool has_flag_unknown_to_spec(Comparison *comparison, const Place *list);

#endif
