/* Declares how `fix --wait` follows the rollout of what it patched. */
#ifndef ADAPTERS_FIX_ROLLOUT_H
#define ADAPTERS_FIX_ROLLOUT_H

#include "audit/clusters.h"

/*
 * Read the objects whose outcome is "applied", and update their health, until all are Current, one
 * has Failed, or time is up. Returns true in the first case, and otherwise names those that are
 * not.
 */
bool follow_rollouts(const Clusters *clusters, Results *results, double seconds,
                     const atomic_bool *stop);

#endif
