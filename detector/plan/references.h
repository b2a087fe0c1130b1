/* Declares the dependencies between objects that name one another, as a pod names its Secrets. */
#ifndef SPECDRIFT_REFERENCES_H
#define SPECDRIFT_REFERENCES_H

#include "plan/step.h"

/*
 * Has `user` wait for `used`, if it names an object, a key or a port that only `used` brings.
 * Withholds `user` if that is desired but will not come.
 */
void wait_for_what_is_named(Step *user, Step *used);
/* Has a deletion wait until `user` has let go of the object, or withholds it if it never will. */
void wait_until_unused(Step *deletion, Step *user);
/*
 * Lists the Secrets, ConfigMaps, claims and keys that a workload's patch newly names and that were
 * not given. Withholds the step if a given object lacks a key, or the option `unavailable` has one.
 */
void require_what_pods_name(Step *user, Step *steps, size_t count);
/* Whether the object is of a kind that can name others. Most are not. */
bool names_other_objects(const Step *step);
/* The names of the objects that this one refers to, before its step or after it. */
json_t *names_referred_to(Step *step);
/* Withholds the patch of a ConfigMap or a Secret if it removes a key that `user` goes on needing.
 */
void keep_keys_in_use(Step *used, Step *user);
/*
 * For an object that is repaired alone. The live `users` are repaired only in a later run, so the
 * keys that they need today are not removed.
 */
void keep_keys_of_waiting_users(Comparison *comparison, const json_t *users);

#endif
