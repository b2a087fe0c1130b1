/* Declares the search for what people have edited by hand, also where the desired object is silent.
 */
#ifndef SPECDRIFT_EDITED_PLACES_H
#define SPECDRIFT_EDITED_PLACES_H

#include "compare/comparison.h"

/*
 * With the option `audits`, accounts for each place in the live object's spec or data that a person
 * wrote, and that the comparison has neither found right nor reported.
 */
void report_edited_places(Comparison *comparison);
bool is_in_spec_or_data(const Place *place);
/* Whether report_edited_places() will speak of this place, so that no other note is needed. */
bool is_edited_place(Comparison *comparison, const Place *place);
/* How many tools that people use have written the place or a part of it. */
size_t count_editors(Comparison *comparison, const Place *place);

#endif
