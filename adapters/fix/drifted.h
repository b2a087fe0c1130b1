/* Declares how the drifted resources of a finished audit are visited and checked again. */
#ifndef ADAPTERS_FIX_DRIFTED_H
#define ADAPTERS_FIX_DRIFTED_H

#include "audit/clusters.h"

/* How often an object that keeps changing under its patch is read again. */
enum { MAX_ATTEMPTS = 5 };

/* Let `update` change the stored report of each drifted resource, and store it again. */
void update_drifted(Results *results, void (*update)(Report *stored, void *context), void *context);
/*
 * Read a report's resource and its objects again, and check them. If they cannot be read, the new
 * report has no verdict, and its reason says why.
 */
Inspection inspect_afresh(Cluster *cluster, const Report *stored);

/*
 * A stored report shows what the audit found. These bring it up to date from a later check: the
 * first with the plan and the objects that have admitted places, and the second with the verdict.
 */
void take_admitted(Report *stored, const Inspection *later);
void take_verdict(Report *stored, const Inspection *later);

#endif
