/* Declares how --env-from takes the variables of the operator that runs in the cluster. */
#ifndef ADAPTERS_RECORDING_ENVIRONMENT_H
#define ADAPTERS_RECORDING_ENVIRONMENT_H

#include "support/support.h"

/*
 * The plain variables of an operator's Deployment, as an array of "NAME=VALUE". Each other one is
 * named on standard error. `is_whole` is false if one of those comes from a ConfigMap.
 */
json_t *environment_of(const json_t *deployment, bool *is_whole);

#endif
