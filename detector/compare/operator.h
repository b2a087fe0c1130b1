/* Declares the only rules for which field manager is the operator. */
#ifndef SPECDRIFT_OPERATOR_H
#define SPECDRIFT_OPERATOR_H

#include "compare/comparison.h"

/* The operator's managers on the compared object. The array is empty if nothing shows them. */
const json_t *operator_managers(Comparison *comparison);
/* Whether it is one of those, or specdrift itself, whose patches write what the operator would. */
bool is_operator(Comparison *comparison, const char *manager);
/* Takes whoever made the resource the only owner of this live object for the operator. */
void learn_operator_from(CompareContext *context, const json_t *live);

/* The entry of managedFields whose manager gave the object its owner, as operators do; or NULL. */
const json_t *entry_that_set_owner(const json_t *object);
/* Whether a manager writes the resource's status, or made it the owner of one of `owned`. */
bool is_operator_of(const json_t *resource, const json_t *owned, const char *manager);

#endif
