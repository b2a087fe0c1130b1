/* Declares how the drifted resources of a finished audit are visited and checked again. */
#ifndef ADAPTERS_FIX_DRIFTED_H
#define ADAPTERS_FIX_DRIFTED_H

#include "audit/clusters.h"

/* How often an object that keeps changing under its patch is read again. */
enum { MAX_ATTEMPTS = 5 };

/* Let `update` change the entry of each drifted resource, and store the entry again. */
void update_drifted(Results *results, void (*update)(json_t *entry, void *context), void *context);
/*
 * Read an entry's resource and its objects again, and check them. `failure` gets the reason not to
 * patch for it, or an empty message if there is none.
 */
Inspection inspect_afresh(Cluster *cluster, const json_t *entry, Failure *failure);
/* The unmasked report of an inspection, or NULL if it has none. */
const json_t *report_of(const Inspection *inspection);

#endif
