/* Declares the requests that a fix makes of the server. */
#ifndef ADAPTERS_FIX_REQUESTS_H
#define ADAPTERS_FIX_REQUESTS_H

#include "audit/cluster_inspection.h"

/* The resource that is being fixed, as it was last checked, and the cluster that it is in. */
typedef struct {
    const Cluster *cluster;
    const Inspection *now;
    pthread_mutex_t *lock; /* If not NULL, the caller holds it, and each request releases it. */
} Subject;

/* Below, `object` is an entry of the "objects" in the subject's unmasked report. */

/* Ask whether the server still has this generation of the resource. Returns REPLY_STALE if not. */
Reply confirm_resource(const Subject *subject, Failure *failure);
Reply send_patch(const Subject *subject, const json_t *object, bool dry_run, json_t **patched,
                 Failure *failure);
/* This one uses only the subject's cluster and lock, and the name in `object`. */
Reply read_object(const Subject *subject, const json_t *object, json_t **live, Failure *failure);
/* Record on the resource that an object was patched. A failure is ignored. */
void record_event(const Subject *subject, const json_t *object);

#endif
