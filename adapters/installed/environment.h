/* Declares how --env-from takes the variables of the operator that runs in the cluster. */
#ifndef ADAPTERS_INSTALLED_ENVIRONMENT_H
#define ADAPTERS_INSTALLED_ENVIRONMENT_H

#include "support/support.h"
#include "support/words.h"

/*
 * The plain variables of an operator's Deployment, as an array of "NAME=VALUE". Each other one is
 * named on standard error, unless it is among the `given` ones, which have the same form.
 * `is_whole` is false if one of those may come from a ConfigMap.
 */
json_t *environment_of(const json_t *deployment, Words given, bool *is_whole);

#endif
