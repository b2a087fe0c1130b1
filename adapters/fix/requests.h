/* Declares the requests that a fix makes of the server. */
#ifndef ADAPTERS_FIX_REQUESTS_H
#define ADAPTERS_FIX_REQUESTS_H

#include "audit/cluster_inspection.h"

/* The resource that is being fixed, as it was last checked, and the cluster that it is in. */
typedef struct {
    const Cluster *cluster;
    Inspection *now;
    pthread_mutex_t *lock; /* If not NULL, the caller holds it, and each request releases it. */
} LiveResource;

/* Below, `object` is a part of the resource's report. */

/* Ask whether the server still has this generation of the resource. Returns REPLY_STALE if not. */
Reply confirm_resource(const LiveResource *resource, Failure *failure);
Reply send_patch(const LiveResource *resource, const ReportObject *object, bool dry_run,
                 json_t **patched, Failure *failure);
/* This one uses only the resource's cluster and lock. */
Reply read_object(const LiveResource *resource, Identity object, json_t **live, Failure *failure);
/* Record on the resource that an object was patched. A failure is ignored. */
void record_event(const LiveResource *resource, const ReportObject *object);

#endif
