/* The comparator functions that the shapes name. Each is given a place whose value is stated. */
#ifndef SPECDRIFT_COMPARATORS_H
#define SPECDRIFT_COMPARATORS_H

#include "compare/comparison.h"

/* Decides by the state of the place, and calls its shape's comparator if it is stated. */
void compare_place(Comparison *comparison, const Place *place);

/* Plain values, images, quantities, and what is replaced whole. */
void compare_whole(Comparison *comparison, const Place *place);
/* Structs and maps. */
void compare_members(Comparison *comparison, const Place *place);
/* Containers, volumes, mounts, ports: lists whose entries pair by key. */
void compare_entries(Comparison *comparison, const Place *place);
void compare_env(Comparison *comparison, const Place *place);
void compare_strategy(Comparison *comparison, const Place *place);
void compare_claim_size(Comparison *comparison, const Place *place);
/* Whatever has no shape of its own. */
void compare_by_structure(Comparison *comparison, const Place *place);

/* Judge a live value that the desired object does not mention, by who wrote it. */
void compare_unmentioned(Comparison *comparison, const Place *place);
/* Compare a map, a struct or a keyed list as if an empty one were desired. */
void compare_with_empty(Comparison *comparison, const Place *place);
/* Fail the pool for a live value that is not what the place holds. */
_Noreturn void refuse_live(const Comparison *comparison, const Place *place, const char *cause);

#endif
