/* Declares the comparators, each of which compares a known desired value with the live one. */
#ifndef SPECDRIFT_COMPARATORS_H
#define SPECDRIFT_COMPARATORS_H

#include "compare/comparison.h"

/* Handles a place that is ignored, unset or unknown, and passes any other to its comparator. */
void compare_place(Comparison *comparison, const Place *place);

/* Compares scalars, images, quantities, and anything else that is replaced as one value. */
void compare_whole(Comparison *comparison, const Place *place);
/* Compares a struct or a map, member by member. */
void compare_members(Comparison *comparison, const Place *place);
/* Compares a list whose entries are paired by key, such as containers, volumes or ports. */
void compare_entries(Comparison *comparison, const Place *place);
void compare_env(Comparison *comparison, const Place *place);
void compare_strategy(Comparison *comparison, const Place *place);
void compare_claim_size(Comparison *comparison, const Place *place);
/* Compares a value of unknown shape: a map by its members, and anything else whole. */
void compare_by_structure(Comparison *comparison, const Place *place);

/* Decides whether a live value that is not desired is drift, mostly by who wrote it. */
void compare_unmentioned(Comparison *comparison, const Place *place);
/* Compare a map, a struct or a keyed list as if an empty one were desired. */
void compare_with_empty(Comparison *comparison, const Place *place);
/* Fails the call because a live value has the wrong type. */
_Noreturn void refuse_live(const Comparison *comparison, const Place *place, const char *cause);
/* Notes that somebody else added what is at a place. An edit by hand is reported elsewhere. */
void note_foreign(Comparison *comparison, const Place *place);

#endif
