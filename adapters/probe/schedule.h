/* Shares out the rounds of a probe among threads, within its budget. */
#ifndef ADAPTERS_PROBE_SCHEDULE_H
#define ADAPTERS_PROBE_SCHEDULE_H

#include "probe/state.h"

void run_rounds(Probe *probe, size_t threads);

#endif
