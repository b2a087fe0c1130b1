/* Turns what a probe found into its report. */
#ifndef ADAPTERS_PROBE_SUMMARY_H
#define ADAPTERS_PROBE_SUMMARY_H

#include "probe/state.h"

/* Merges the faults that seem to have one cause, and puts them in the order of their fields. */
void group_faults(Probe *probe);
json_t *probe_report(const Probe *probe);
/* The values of a map in the order of their keys, since threads fill it in any order. */
json_t *sorted_values(json_t *entries);
/* Writes a folder for each fault. */
bool save_faults(const Probe *probe, const char *folder, Failure *failure);

#endif
