/* Does for a trial's objects what the kubelet and the built-in controllers would. */
#ifndef ADAPTERS_SANDBOX_STAND_INS_H
#define ADAPTERS_SANDBOX_STAND_INS_H

#include "sandbox/api.h"
#include "sandbox/journal.h"

/*
 * Makes workloads ready, claims bound and Jobs complete, and finishes deletions. Tells whether it
 * changed an object of a kind that the operator watches.
 */
bool run_stand_ins(Api *api, Journal *journal);
/* Makes the operator reconcile, by an event that means nothing. `serial` must differ each time. */
void wake_operator(Api *api, Journal *journal, size_t serial);

#endif
