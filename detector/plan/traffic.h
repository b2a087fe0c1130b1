/* Declares the rules that keep a Service or a NetworkPolicy from running ahead of its pods. */
#ifndef SPECDRIFT_TRAFFIC_H
#define SPECDRIFT_TRAFFIC_H

#include "plan/step.h"

bool steers_traffic(const Step *step);
/*
 * Keeps a selector or a port out of its patch if no patch can give the pods that label or port.
 * Call it before the patches are built. A NULL among the comparisons is skipped.
 */
void withhold_dead_ends(Comparison *const *comparisons, size_t count);
/* Has a Service or a NetworkPolicy wait for the workloads that bring its labels and ports. */
void wait_for_pods(Step *step, Step *steps, size_t count);
/* Has a workload's deletion wait until a Service has turned to other pods. */
void wait_until_drained(Step *deletion, Step *service);

#endif
