/* Declares the rule that trusts the operator on what the resource does not say. */
#ifndef SPECDRIFT_TRUST_H
#define SPECDRIFT_TRUST_H

#include "compare/comparison.h"

/*
 * Whether a difference counts as drift. If it does not, this adds the note that says why.
 * `managers` are the field managers that own the place.
 */
bool counts_as_drift(Comparison *comparison, const Place *place, Basis basis,
                     const json_t *managers);
/* Withholds a new list of arguments that would drop a flag of the operator's. Accepts NULL. */
void protect_operators_flags(Comparison *comparison, Finding *finding);

#endif
